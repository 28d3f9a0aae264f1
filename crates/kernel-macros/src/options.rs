//! What stands in `#[kernel(...)]`.

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::parse::{Parse, ParseStream};
use syn::{AngleBracketedGenericArguments, Error, Ident, LitInt, Result, Token, bracketed};

/// One set of a kernel's generic arguments, such as `<f32, 64>`.
pub type Instance = AngleBracketedGenericArguments;

#[derive(Default)]
pub struct Options {
    /// The backend's attributes for each entry point.
    pub attributes: TokenStream,
    pub instances: Vec<Instance>,
}

impl Parse for Options {
    fn parse(input: ParseStream) -> Result<Self> {
        let mut options = Self::default();
        while !input.is_empty() {
            let name: Ident = input.parse()?;
            input.parse::<Token![=]>()?;
            match name.to_string().as_str() {
                "max_threads" | "min_blocks" | "compute" => {
                    let value: LitInt = input.parse()?;
                    (options.attributes).extend(quote!(#[nvvm_internal::#name(#value)]));
                }
                "instances" => options.instances.extend(instances(input).map_err(|error| {
                    let message = "write each instance as generic arguments, as in \
                                   `instances = [<f32, 64>, <f16, 128>]`";
                    Error::new(error.span(), message)
                })?),
                // Hints of rust-cuda, which its backend ignores.
                "grid_dim" | "block_dim" => drop(input.parse::<TokenTree>()?),
                _ => {
                    let message = "expected `max_threads`, `min_blocks`, `compute` or `instances`";
                    return Err(Error::new(name.span(), message));
                }
            }
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(options)
    }
}

fn instances(input: ParseStream) -> Result<Vec<Instance>> {
    let list;
    bracketed!(list in input);
    let instances = list.parse_terminated(Instance::parse, Token![,])?;
    Ok(instances.into_iter().collect())
}
