//! What host code sees of a kernel file: its kernels, its `pub const`s and its constant memory.
//!
//! In a project `#[kernel]` gives these, by compiling the file for the host too. Reading them off
//! the tokens needs no cuda_std there, and leaves the host program alone when only a body changes.

use rustc_lexer::TokenKind;

#[derive(Default)]
pub struct Signatures {
    /// The items, as Rust for the relay.
    pub items: String,
    /// The names that stand in the PTX as they are written.
    pub symbols: Vec<String>,
}

/// The tokens of `code` without its comments. A pair of brackets and all that it holds is one.
fn tokens(code: &str) -> Vec<&str> {
    let (mut tokens, mut start, mut end, mut depth) = (Vec::new(), 0, 0, 0);
    for token in rustc_lexer::tokenize(code) {
        if depth == 0 {
            start = end;
        }
        end += token.len;
        match token.kind {
            TokenKind::Whitespace | TokenKind::LineComment | TokenKind::BlockComment { .. } => {
                continue;
            }
            TokenKind::OpenParen | TokenKind::OpenBracket | TokenKind::OpenBrace => depth += 1,
            TokenKind::CloseParen | TokenKind::CloseBracket | TokenKind::CloseBrace => depth -= 1,
            _ => {}
        }
        if depth == 0 {
            tokens.push(&code[start..end]);
        }
    }
    tokens
}

fn inside(group: &str) -> Vec<&str> {
    let opened = group.strip_prefix(['(', '[', '{']);
    tokens(
        opened
            .and_then(|rest| rest.strip_suffix([')', ']', '}']))
            .unwrap_or_default(),
    )
}

/// The code from the first of some tokens to the last.
fn spelled<'a>(source: &'a str, tokens: &[&str]) -> &'a str {
    let offset = |token: &str| token.as_ptr().addr() - source.as_ptr().addr();
    match (tokens.first(), tokens.last()) {
        (Some(first), Some(last)) => &source[offset(first)..offset(last) + last.len()],
        _ => "",
    }
}

fn up_to_semicolon<'a>(tokens: &'a [&'a str]) -> &'a [&'a str] {
    tokens
        .split(|&token| token == ";")
        .next()
        .unwrap_or_default()
}

/// What follows the first colon.
fn type_of(source: &str, declaration: &[&str]) -> String {
    let colon = declaration.iter().position(|&token| token == ":");
    let written = spelled(
        source,
        up_to_semicolon(&declaration[colon.map_or(0, |at| at + 1)..]),
    );
    let written = written.replace("warplab_device::", "").replace("'_,", "");
    written.replace('&', "&'static ")
}

/// Splits at the commas that are outside angle brackets.
fn parameters<'a>(list: &'a [&'a str]) -> impl Iterator<Item = &'a [&'a str]> {
    let mut depth = 0;
    let ends = move |&token: &&str| {
        depth += i32::from(token == "<") - i32::from(token == ">");
        depth == 0 && token == ","
    };
    list.split(ends).filter(|parameter| !parameter.is_empty())
}

impl Signatures {
    /// A file that does not compile may give anything.
    pub fn read(source: &str) -> Self {
        let tokens = tokens(source);
        let (mut signatures, mut private) = (Self::default(), Vec::new());
        for start in 0..tokens.len() {
            match &tokens[start..] {
                ["#", attribute, rest @ ..] if inside(attribute).contains(&"kernel") => {
                    signatures.add_kernel(source, rest);
                }
                ["constant", "!", body, ..] => {
                    signatures.add_constant_memory(source, &inside(body))
                }
                rest @ ["const", name, ":", ..] => {
                    let item = format!("{};\n", spelled(source, up_to_semicolon(rest)));
                    if tokens[..start].ends_with(&["pub"]) {
                        signatures.items += &format!("pub {item}");
                    } else {
                        private.push((*name, item));
                    }
                }
                _ => {}
            }
        }
        // A private constant comes along only if it is needed: it may use what the host lacks.
        while let Some(needed) = private
            .iter()
            .position(|(name, _)| mentions(&signatures.items, name))
        {
            signatures.items += &private.remove(needed).1;
        }
        signatures
    }

    fn add_kernel(&mut self, source: &str, after_attribute: &[&str]) {
        let mut rest = after_attribute
            .iter()
            .skip_while(|&&token| token != "fn")
            .skip(1);
        let (Some(name), Some(list)) = (rest.next(), rest.find(|token| token.starts_with('(')))
        else {
            return;
        };
        let types: String = parameters(&inside(list))
            .map(|p| type_of(source, p) + ", ")
            .collect();
        self.items +=
            &format!("pub const {name}: Kernel<({types})> = Kernel::named(\"{name}\");\n");
        self.symbols.push(name.to_string());
    }

    fn add_constant_memory(&mut self, source: &str, declaration: &[&str]) {
        let Some(name) = declaration
            .iter()
            .skip_while(|&&token| token != "static")
            .nth(1)
        else {
            return;
        };
        let value = type_of(source, declaration);
        self.items +=
            &format!("pub static {name}: Constant<{value}> = Constant::named(\"{name}\");\n");
        self.symbols.push(name.to_string());
    }
}

/// Cuts code into words, and the characters between them.
pub fn words(code: &str) -> impl Iterator<Item = &str> {
    let in_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii();
    let runs = code
        .as_bytes()
        .chunk_by(move |&a, &b| in_word(a) == in_word(b));
    runs.flat_map(str::from_utf8)
}

fn mentions(code: &str, name: &str) -> bool {
    words(code).any(|word| word == name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_host_sees_kernels_and_the_constants_that_they_need() {
        let signatures = Signatures::read(
            "// #[kernel] fn commented(x: u32) {}
            const UNUSED: u32 = helper();
            const HALF: u32 = 8;
            pub const TILE: u32 = 2 * HALF;
            constant!(pub static TAPS: [f32; 3]);
            const fn helper() -> u32 { 1 }
            /// A kernel.
            #[cuda_std::kernel(max_threads = 64)]
            pub unsafe fn add(a: View1<'_, [u8; 3]>, mut b: &mut [f32], n: u32,) { let x: u8; }",
        );
        assert_eq!(signatures.symbols, ["TAPS", "add"]);
        assert_eq!(
            signatures.items.replace(' ', ""),
            "pubconstTILE:u32=2*HALF;\n\
             pubstaticTAPS:Constant<[f32;3]>=Constant::named(\"TAPS\");\n\
             pubconstadd:Kernel<(View1<[u8;3]>,&'staticmut[f32],u32,)>=Kernel::named(\"add\");\n\
             constHALF:u32=8;\n"
        );
    }

    #[test]
    fn a_body_is_no_part_of_a_signature() {
        let items = |body: &str| Signatures::read(&format!("#[kernel] fn k(n: u32) {body}")).items;
        assert_eq!(items("{}"), items("{ const N: u32 = 1; }"));
        assert_eq!(items("{}"), items("{ ( \""));
    }
}
