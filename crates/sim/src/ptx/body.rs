//! The statements of a function.

use std::borrow::Cow;

use super::lexer::{Token, Tokens};
use super::{Body, Instruction, Operand, Position, Statement};
use crate::error::Result;
use crate::limits;

/// The statements of a body in the module `text`, its outer braces included.
pub(crate) fn statements<'a>(text: &'a str, body: &Body) -> Result<Vec<Statement<'a>>> {
    let mut statements = Vec::new();
    Tokens::new(&text[body.start..], body.line)?.body(&mut |next| statements.push(next))?;
    Ok(statements)
}

impl<'a> Tokens<'a> {
    /// Reads from an opening brace to the one that closes it.
    pub fn body(&mut self, visit: &mut dyn FnMut(Statement<'a>)) -> Result<()> {
        let mut depth = 0;
        loop {
            let Some(statement) = self.statement()? else {
                continue;
            };
            match statement {
                Statement::Open if depth == limits::NESTING => return Err(self.too_deep()),
                Statement::Open => depth += 1,
                Statement::Close => depth -= 1,
                _ => {}
            }
            visit(statement);
            if depth == 0 {
                return Ok(());
            }
        }
    }

    fn statement(&mut self) -> Result<Option<Statement<'a>>> {
        let line = self.line;
        Ok(Some(match (self.token, self.text) {
            (Token::Word, _) => {
                let word = self.advance()?;
                match self.eat(":")? {
                    true => return self.labelled(word),
                    false => self.instruction(line, None, word)?,
                }
            }
            (_, "@") => {
                self.advance()?;
                let negated = self.eat("!")?;
                let guard = Some((self.name()?, negated));
                let word = self.take(Token::Word, "an instruction")?;
                self.instruction(line, guard, word)?
            }
            (_, "{") => self.advance().map(|_| Statement::Open)?,
            (_, "}") => self.advance().map(|_| Statement::Close)?,
            (_, ".loc") => self.loc()?,
            (_, ";") => return self.advance().map(|_| None),
            (_, ".pragma") => return self.advance().and_then(|_| self.pragma()).map(|()| None),
            (Token::Directive, _) => {
                let external = self.linkage()?;
                Statement::Declare(self.declaration(external)?)
            }
            (Token::End, _) => return Err(self.expected("`}`")),
            _ => return Err(self.expected("an instruction")),
        }))
    }

    fn labelled(&mut self, label: &'a str) -> Result<Option<Statement<'a>>> {
        Ok(match self.text {
            ".callprototype" | ".calltargets" => self.skip_past(";").map(|()| None)?,
            ".branchtargets" => {
                self.advance()?;
                Some(Statement::BranchTargets(label, self.list(";", Self::name)?))
            }
            _ => Some(Statement::Label(label, self.last_line)),
        })
    }

    fn loc(&mut self) -> Result<Statement<'a>> {
        self.advance()?;
        let at = self.source_position()?;
        let mut inlined_at = None;
        while self.eat(",")? {
            if self.eat("inlined_at")? {
                inlined_at = Some(self.source_position()?);
            } else {
                self.expect("function_name")?;
                self.advance()?;
                self.addend()?;
            }
        }
        Ok(Statement::Loc { at, inlined_at })
    }

    fn source_position(&mut self) -> Result<Position> {
        Ok((self.count()?, self.count()?, self.count()?))
    }

    fn instruction(
        &mut self,
        line: u32,
        guard: Option<(&'a str, bool)>,
        word: &'a str,
    ) -> Result<Statement<'a>> {
        let mut mnemonic = Cow::Borrowed(word);
        while self.token == Token::Directive {
            mnemonic.to_mut().push_str(self.advance()?);
        }
        let mut operands = match word == "call" || word.starts_with("call.") {
            true => self.list(";", Self::call_operand)?,
            false => self.list(";", Self::operand)?,
        };
        let mut note = None;
        if mnemonic == "trap" || mnemonic.starts_with("vote.") {
            let mut since = self.notes.iter().rev().take_while(|(at, _)| *at >= line);
            if let Some((_, text)) = since.find(|(at, _)| *at == line) {
                let mut tokens = Tokens::new(text, line)?;
                note = Some(tokens.name()?);
                operands.extend(tokens.list("", Self::operand)?);
            }
        }
        Ok(Statement::Instruction(Instruction {
            line,
            guard,
            mnemonic,
            operands,
            note,
        }))
    }

    fn call_operand(&mut self) -> Result<Operand<'a>> {
        match self.eat("(")? {
            true => Ok(Operand::List(self.list(")", Self::operand)?)),
            false => self.operand(),
        }
    }

    fn operand(&mut self) -> Result<Operand<'a>> {
        let first = self.single_operand()?;
        Ok(match self.eat("|")? {
            true => Operand::Pair(Box::new([first, self.single_operand()?])),
            false => first,
        })
    }

    fn single_operand(&mut self) -> Result<Operand<'a>> {
        if self.at_name() {
            let name = self.advance()?;
            return Ok(match self.text {
                "+" | "-" => Operand::Offset(name, self.addend()?),
                "[" => match self.nested(Self::address)? {
                    Operand::Address(None, index) => Operand::Element(name, index),
                    _ => Operand::Other,
                },
                _ => Operand::Name(name),
            });
        }
        match self.text {
            "[" => self.nested(Self::address),
            "{" => {
                self.advance()?;
                let items = self.nested(|tokens| tokens.list("}", Self::operand))?;
                Ok(Operand::Vector(items))
            }
            "!" | "-" => {
                let operator = self.advance()?;
                match (self.at_name(), operator) {
                    (true, "!") => self.advance().map(Operand::Not),
                    (true, _) => self.advance().map(|_| Operand::Other),
                    (false, _) => {
                        let first = self.term_after(operator)?;
                        self.rest_of_expression(first).map(Operand::Literal)
                    }
                }
            }
            _ => self.expression().map(Operand::Literal),
        }
    }

    fn address(&mut self) -> Result<Operand<'a>> {
        self.expect("[")?;
        let address = match self.at_name() {
            true => Operand::Address(Some(self.advance()?), self.addend()?),
            false => Operand::Address(None, self.integer()?),
        };
        if self.eat(",")? {
            self.list("]", Self::operand)?;
            return Ok(Operand::Other);
        }
        self.expect("]")?;
        self.eat(".unified")?;
        Ok(address)
    }
}
