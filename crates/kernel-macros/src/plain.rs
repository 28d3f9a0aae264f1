//! `#[derive(Plain)]`.

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::{parse_quote, Attribute, Data, DeriveInput, Error, Member, Result, Type};

pub fn expand(input: &DeriveInput) -> Result<TokenStream> {
    let name = &input.ident;
    let fields = match &input.data {
        Data::Struct(data) => &data.fields,
        _ => {
            let message = "only a struct can be `Plain`: pass an enum as an integer";
            return Err(Error::new(name.span(), message));
        }
    };
    if !input.attrs.iter().any(fixes_field_order) {
        let message = "add `#[repr(C)]`: without it, the host's compiler and the kernels' may \
                       put the fields in different orders";
        return Err(Error::new(name.span(), message));
    }
    let types: Vec<&Type> = fields.iter().map(|field| &field.ty).collect();
    let members = fields.iter().enumerate().map(|(index, field)| {
        field
            .ident
            .clone()
            .map_or_else(|| Member::from(index), Member::Named)
    });
    let mut generics = input.generics.clone();
    for ty in &types {
        let bound = parse_quote!(#ty: ::warplab_device::Plain);
        generics.make_where_clause().predicates.push(bound);
    }
    let (parameters, arguments, bounds) = generics.split_for_impl();
    Ok(quote! {
        unsafe impl #parameters ::warplab_device::Plain for #name #arguments #bounds {
            #[cfg(not(target_os = "cuda"))]
            const FIELDS: &'static [::warplab_device::Field] = &[#(
                ::warplab_device::Field::of::<#types>(::core::mem::offset_of!(Self, #members))
            ),*];
        }
    })
}

fn fixes_field_order(attribute: &Attribute) -> bool {
    let is_c = |token: TokenTree| matches!(token.to_string().as_str(), "C" | "transparent");
    attribute.path.is_ident("repr")
        && attribute.tokens.clone().into_iter().any(|list| match list {
            TokenTree::Group(group) => group.stream().into_iter().any(is_c),
            _ => false,
        })
}
