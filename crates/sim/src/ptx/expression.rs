//! Literals, and the constant expressions made of them.

use super::Literal;
use super::lexer::{Token, Tokens};
use crate::error::Result;

impl Literal {
    pub fn integer(self) -> Option<i64> {
        match self {
            Self::Signed(value) => Some(value),
            Self::Unsigned(value) => Some(value as i64),
            Self::Single(_) | Self::Double(_) => None,
        }
    }

    fn real(self) -> f64 {
        match self {
            Self::Signed(value) => value as f64,
            Self::Unsigned(value) => value as f64,
            Self::Single(bits) => f32::from_bits(bits).into(),
            Self::Double(value) => value,
        }
    }

    /// Its bits as a value of a type that has this size.
    pub fn bits(self, bytes: u64, float: bool) -> u64 {
        match (self, bytes) {
            (Self::Signed(value), _) if !float => value as u64,
            (Self::Unsigned(value), _) if !float => value,
            (Self::Single(bits), 4) => bits.into(),
            (_, 4) => (self.real() as f32).to_bits().into(),
            (_, 2) => half::f16::from_f64(self.real()).to_bits().into(),
            _ => self.real().to_bits(),
        }
    }

    fn parse(text: &str) -> Option<Self> {
        let digits = text.get(2..).unwrap_or_default();
        let (digits, radix) = match text.as_bytes() {
            [b'0', b'f' | b'F', ..] if digits.len() == 8 => {
                return u32::from_str_radix(digits, 16).ok().map(Self::Single);
            }
            [b'0', b'd' | b'D', ..] if digits.len() == 16 => {
                let bits = u64::from_str_radix(digits, 16).ok()?;
                return Some(Self::Double(f64::from_bits(bits)));
            }
            [b'0', b'x' | b'X', ..] => (digits, 16),
            [b'0', b'b' | b'B', ..] => (digits, 2),
            _ if text.contains(['.', 'e', 'E']) => return text.parse().ok().map(Self::Double),
            [b'0', ..] => (text, 8),
            _ => (text, 10),
        };
        let value = u64::from_str_radix(digits.trim_end_matches('U'), radix).ok()?;
        Some(match i64::try_from(value) {
            Ok(value) if !digits.ends_with('U') => Self::Signed(value),
            _ => Self::Unsigned(value),
        })
    }

    fn unary(self, operator: &str) -> Option<Self> {
        Some(match (operator, self) {
            ("+", _) => self,
            ("-", Self::Signed(value)) => Self::Signed(value.wrapping_neg()),
            ("-", Self::Unsigned(value)) => Self::Unsigned(value.wrapping_neg()),
            ("-", Self::Single(bits)) => Self::Single(bits ^ 1 << 31),
            ("-", Self::Double(value)) => Self::Double(-value),
            ("!", _) => Self::Signed((self.integer()? == 0).into()),
            (".s64", _) => Self::Signed(self.integer()?),
            (".u64", _) => Self::Unsigned(self.integer()? as u64),
            ("~", _) => Self::Unsigned(!self.integer()? as u64),
            _ => return None,
        })
    }

    fn binary(self, operator: &str, other: Self) -> Option<Self> {
        let (Some(a), Some(b)) = (self.integer(), other.integer()) else {
            let (a, b) = (self.real(), other.real());
            return Some(Self::Double(match operator {
                "+" => a + b,
                "-" => a - b,
                "*" => a * b,
                "/" => a / b,
                _ => return compare(operator, a, b),
            }));
        };
        let signed = matches!(self, Self::Signed(_))
            && (matches!(other, Self::Signed(_)) || matches!(operator, "<<" | ">>"));
        let widen = |value: i64| match signed {
            true => i128::from(value),
            false => i128::from(value as u64),
        };
        let (a, b) = (widen(a), widen(b));
        let value = match operator {
            "+" => a + b,
            "-" => a - b,
            "*" => a.wrapping_mul(b),
            "/" => a.checked_div(b)?,
            "%" => (a as u64).checked_rem(b as u64)?.into(),
            "<<" => a << (b & 63),
            ">>" => a >> (b & 63),
            "&" => a & b,
            "|" => a | b,
            "^" => a ^ b,
            "&&" => (a != 0 && b != 0).into(),
            "||" => (a != 0 || b != 0).into(),
            _ => return compare(operator, a, b),
        };
        Some(match signed {
            true => Self::Signed(value as i64),
            false => Self::Unsigned(value as u64),
        })
    }
}

fn compare<T: PartialOrd>(operator: &str, a: T, b: T) -> Option<Literal> {
    let holds = match operator {
        "<" => a < b,
        ">" => a > b,
        "<=" => a <= b,
        ">=" => a >= b,
        "==" => a == b,
        "!=" => a != b,
        _ => return None,
    };
    Some(Literal::Signed(holds.into()))
}

fn precedence(operator: &str) -> Option<u8> {
    Some(match operator {
        "*" | "/" | "%" => 10,
        "+" | "-" => 9,
        "<<" | ">>" => 8,
        "<" | ">" | "<=" | ">=" => 7,
        "==" | "!=" => 6,
        "&" => 5,
        "^" => 4,
        "|" => 3,
        "&&" => 2,
        "||" => 1,
        _ => return None,
    })
}

impl Tokens<'_> {
    pub fn at_name(&self) -> bool {
        self.token == Token::Word && self.text != "WARP_SZ"
    }

    pub fn expression(&mut self) -> Result<Literal> {
        let first = self.term()?;
        self.rest_of_expression(first)
    }

    pub fn rest_of_expression(&mut self, first: Literal) -> Result<Literal> {
        let value = self.operations(first, 0)?;
        if !self.eat("?")? {
            return Ok(value);
        }
        let then = self.nested(Self::expression)?;
        self.expect(":")?;
        let otherwise = self.nested(Self::expression)?;
        Ok(if value.real() != 0.0 { then } else { otherwise })
    }

    pub fn integer(&mut self) -> Result<i64> {
        let value = self.expression()?.integer();
        value.ok_or_else(|| self.error("expected an integer"))
    }

    /// One number, with no operator after it.
    pub fn count(&mut self) -> Result<u32> {
        let value = Literal::parse(self.text).and_then(Literal::integer);
        let value = value.and_then(|value| u32::try_from(value).ok());
        let value = value.ok_or_else(|| self.expected("a whole number of up to 32 bits"))?;
        self.advance()?;
        Ok(value)
    }

    /// What is added to a name, if anything.
    pub fn addend(&mut self) -> Result<i64> {
        match self.text {
            "+" | "-" => self.integer(),
            _ => Ok(0),
        }
    }

    fn operations(&mut self, mut left: Literal, above: u8) -> Result<Literal> {
        while let Some(level) = precedence(self.text).filter(|level| *level > above) {
            let operator = self.advance()?;
            let right = self.term()?;
            let right = self.operations(right, level)?;
            let value = left.binary(operator, right);
            left = value.ok_or_else(|| self.error(format!("this `{operator}` has no value")))?;
        }
        Ok(left)
    }

    pub fn term(&mut self) -> Result<Literal> {
        if self.token == Token::Number {
            let value = Literal::parse(self.text).ok_or_else(|| self.expected("a number"))?;
            self.advance()?;
            return Ok(value);
        }
        match self.text {
            "WARP_SZ" => self.advance().map(|_| Literal::Signed(32)),
            "+" | "-" | "!" | "~" => {
                let operator = self.advance()?;
                self.term_after(operator)
            }
            "(" => {
                self.advance()?;
                if self.token == Token::Directive {
                    let cast = self.advance()?;
                    self.expect(")")?;
                    return self.term_after(cast);
                }
                let value = self.nested(Self::expression)?;
                self.expect(")")?;
                Ok(value)
            }
            _ => Err(self.expected("a name or a number")),
        }
    }

    pub fn term_after(&mut self, operator: &str) -> Result<Literal> {
        let value = self.nested(Self::term)?.unary(operator);
        value.ok_or_else(|| self.error(format!("`{operator}` does not apply to this value")))
    }
}
