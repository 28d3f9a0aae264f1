//! A kernel on the GPU: a function that the PTX exports.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::Type;
use syn::spanned::Spanned;

use crate::function::Function;
use crate::options::Options;
use crate::view_parameter;

/// `function` has no generic types or constants, and its attributes give its symbol.
pub fn entry_point(options: &Options, function: &Function) -> TokenStream {
    let mut inputs = Vec::new();
    let mut prologue = Vec::new();
    for parameter in function.parameters() {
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
    let Function {
        attributes,
        signature,
        body,
        ..
    } = function;
    let (unsafety, name, generics) = (&signature.unsafety, &signature.ident, &signature.generics);
    let bounds = &options.attributes;
    // The user's own `fn` and braces keep the function's place in their file.
    let keyword = &signature.fn_token;
    let body = quote_spanned!(body.span()=> {
        #[allow(dead_code)]
        #[inline(always)]
        fn kernel_parameters_are_copied<T: ::core::marker::Copy>() {}
        #(#prologue)*
        #[allow(unused_braces)]
        #body
    });
    let head = quote_spanned!(keyword.span=> pub #unsafety extern "C" #keyword #name);
    quote! {
        #[cfg(target_os = "cuda")]
        #(#attributes)*
        #[allow(improper_ctypes_definitions)]
        #[nvvm_internal::kernel]
        #bounds
        #head #generics (#(#inputs),*) #body
    }
}
