//! `#[kernel]`: an entry point on the GPU, and a typed name for it on the host.

use proc_macro2::{TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{
    AttrStyle, Attribute, Error, FnArg, Ident, ItemFn, LitInt, PatType, Result, ReturnType, Token,
    Type,
};

use crate::view_parameter;

/// What stands in `#[kernel(...)]`, as the backend's attributes.
pub struct Options(Vec<TokenStream>);

impl Parse for Options {
    fn parse(input: ParseStream) -> Result<Self> {
        let mut attributes = Vec::new();
        while !input.is_empty() {
            let name: Ident = input.parse()?;
            input.parse::<Token![=]>()?;
            match name.to_string().as_str() {
                "max_threads" | "min_blocks" | "compute" => {
                    let value: LitInt = input.parse()?;
                    attributes.push(quote!(#[nvvm_internal::#name(#value)]));
                }
                // Hints of rust-cuda 0.3, which its backend ignores.
                "grid_dim" | "block_dim" => drop(input.parse::<TokenTree>()?),
                _ => {
                    let message = "expected `max_threads`, `min_blocks` or `compute`";
                    return Err(Error::new(name.span(), message));
                }
            }
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(Self(attributes))
    }
}

/// `body` is the function's block as the user wrote it.
pub fn expand(options: &Options, function: &ItemFn, body: &TokenStream) -> Result<TokenStream> {
    let parameters = checked_parameters(function)?;
    let gpu = entry_point(options, function, &parameters, body);
    let host = typed_name(function, &parameters, body);
    Ok(quote! {
        #[cfg(target_os = "cuda")]
        #gpu
        #[cfg(not(target_os = "cuda"))]
        #host
    })
}

fn checked_parameters(function: &ItemFn) -> Result<Vec<&PatType>> {
    let signature = &function.sig;
    if let ReturnType::Type(_, returned) = &signature.output {
        let message = "a kernel cannot return a value, because thousands of threads run it: \
                       take an output buffer as a parameter, and write the result there";
        return Err(Error::new_spanned(returned, message));
    }
    let generics = &signature.generics;
    if generics.type_params().count() + generics.const_params().count() > 0 {
        let message = "a kernel cannot be generic: write a generic function, and for each type \
                       one kernel that calls it";
        return Err(Error::new_spanned(generics, message));
    }
    if let Some(keyword) = &signature.asyncness {
        return Err(Error::new_spanned(keyword, "a kernel cannot be `async`"));
    }
    signature
        .inputs
        .iter()
        .map(|input| match input {
            FnArg::Typed(parameter) => Ok(parameter),
            FnArg::Receiver(receiver) => Err(Error::new_spanned(
                receiver,
                "a kernel cannot be a method: make it a free function",
            )),
        })
        .collect()
}

fn entry_point(
    options: &Options,
    function: &ItemFn,
    parameters: &[&PatType],
    body: &TokenStream,
) -> TokenStream {
    let mut inputs = Vec::new();
    let mut prologue = Vec::new();
    for parameter in parameters {
        if let Some((scalars, rebuild)) = view_parameter::flatten(parameter) {
            inputs.push(scalars);
            prologue.push(rebuild);
            continue;
        }
        inputs.push(quote!(#parameter));
        let ty = &parameter.ty;
        if !matches!(**ty, Type::Reference(_)) {
            prologue.push(quote_spanned!(ty.span()=> kernel_parameters_are_copied::<#ty>();));
        }
    }
    let ItemFn { sig, block, .. } = function;
    let (unsafety, name, generics) = (&sig.unsafety, &sig.ident, &sig.generics);
    let bounds = &options.0;
    // The user's own `fn` and braces keep the function's place in their file.
    let keyword = &sig.fn_token;
    let body = quote_spanned!(block.brace_token.span=> {
        #[allow(dead_code)]
        #[inline(always)]
        fn kernel_parameters_are_copied<T: ::core::marker::Copy>() {}
        #(#prologue)*
        #[allow(unused_braces)]
        #body
    });
    let attrs = kept_attributes(function);
    let head = quote_spanned!(keyword.span=> pub #unsafety extern "C" #keyword #name);
    quote! {
        #(#attrs)*
        #[unsafe(no_mangle)]
        #[allow(improper_ctypes_definitions)]
        #[nvvm_internal::kernel]
        #(#bounds)*
        #head #generics (#(#inputs),*) #body
    }
}

fn typed_name(function: &ItemFn, parameters: &[&PatType], body: &TokenStream) -> TokenStream {
    let (docs, others): (Vec<&Attribute>, Vec<&Attribute>) =
        kept_attributes(function).partition(|attribute| attribute.path.is_ident("doc"));
    let vis = &function.vis;
    let name = &function.sig.ident;
    let symbol = format_ident!("{}", name).to_string();
    let mut checked = function.sig.clone();
    checked.abi = None;
    let types = parameters.iter().map(|parameter| &parameter.ty);
    let lifetimes: Vec<&Ident> = function
        .sig
        .generics
        .lifetimes()
        .map(|definition| &definition.lifetime.ident)
        .collect();
    let types = with_static_lifetimes(quote!(#(#types,)*), &lifetimes);
    quote! {
        #(#docs)*
        #[allow(non_upper_case_globals, clippy::type_complexity)]
        #vis const #name: ::warplab_device::Kernel<(#types)> = {
            #(#others)*
            #[allow(dead_code)]
            #checked #body

            ::warplab_device::Kernel::named(#symbol)
        };
    }
}

/// Inner attributes come with the body.
fn kept_attributes(function: &ItemFn) -> impl Iterator<Item = &Attribute> {
    function.attrs.iter().filter(|attribute| {
        matches!(attribute.style, AttrStyle::Outer) && !attribute.path.is_ident("no_mangle")
    })
}

/// A constant has no lifetime parameters.
fn with_static_lifetimes(tokens: TokenStream, lifetimes: &[&Ident]) -> TokenStream {
    let mut after_quote = false;
    let replace = |token: TokenTree| {
        let is_lifetime = after_quote;
        after_quote = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '\'');
        match token {
            TokenTree::Ident(name) if is_lifetime && lifetimes.contains(&&name) => {
                Ident::new("static", name.span()).into()
            }
            TokenTree::Group(group) => {
                let inner = with_static_lifetimes(group.stream(), lifetimes);
                proc_macro2::Group::new(group.delimiter(), inner).into()
            }
            other => other,
        }
    };
    tokens.into_iter().map(replace).collect()
}
