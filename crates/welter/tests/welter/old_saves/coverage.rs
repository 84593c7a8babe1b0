//! Finds the choices in a positional format that no file has made yet.
//!
//! A choice is a variant of an enum, `Some` or `None`, `true` or `false`, or a list that has an item. Every part of a
//! format lies behind such choices, so files that make each choice that they meet have reached all of it.

use std::any::type_name;
use std::collections::BTreeSet;

use postcard::{Error, Result};
use serde::de::{self, DeserializeOwned, DeserializeSeed, IntoDeserializer, Visitor};

#[derive(Default)]
pub struct Coverage {
    offered: BTreeSet<String>,
    made: BTreeSet<String>,
}

impl Coverage {
    /// Reads postcard as a `T`, and notes its choices.
    pub fn add<T: DeserializeOwned>(&mut self, bytes: &[u8]) {
        let mut tracer = Tracer { bytes, field: String::new(), coverage: self };
        T::deserialize(&mut tracer).unwrap();
        assert!(tracer.bytes.is_empty());
    }

    pub fn made(&self) -> impl Iterator<Item = &str> {
        self.made.iter().map(String::as_str)
    }

    pub fn missing(&self) -> Vec<&str> {
        self.offered.difference(&self.made).map(String::as_str).collect()
    }

    fn note(&mut self, place: &str, offered: &[&str], made: &str) {
        self.offered.extend(offered.iter().map(|choice| format!("{place} {choice}")));
        self.made.insert(format!("{place} {made}"));
    }
}

/// A type's name without its modules, which keeps the rows of one table apart from another's.
fn short_name<T>() -> String {
    type_name::<T>().split_inclusive(['<', ',']).filter_map(|path| path.rsplit("::").next()).collect()
}

struct Tracer<'a> {
    bytes: &'a [u8],
    /// The innermost field that is being read, as `Record.field`.
    field: String,
    coverage: &'a mut Coverage,
}

impl<'a> Tracer<'a> {
    fn take<T: DeserializeOwned>(&mut self) -> Result<T> {
        let (value, rest) = postcard::take_from_bytes(self.bytes)?;
        self.bytes = rest;
        Ok(value)
    }

    fn take_choice(&mut self, place: &str, choices: &[&str]) -> Result<usize> {
        let index = self.take()?;
        self.coverage.note(place, choices, choices[index]);
        Ok(index)
    }

    fn visit_fields<'de, V: Visitor<'de>>(&mut self, fields: Vec<String>, visitor: V) -> Result<V::Value> {
        let outer = self.field.clone();
        let value = visitor.visit_seq(Items { tracer: self, fields: fields.into_iter() });
        self.field = outer;
        value
    }
}

macro_rules! numbers {
    ($($method:ident $visit:ident),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            visitor.$visit(self.take()?)
        }
    )*};
}

impl<'de> de::Deserializer<'de> for &mut Tracer<'_> {
    type Error = Error;

    numbers!(deserialize_u8 visit_u8, deserialize_u32 visit_u32, deserialize_u64 visit_u64);
    numbers!(deserialize_i32 visit_i32, deserialize_i64 visit_i64);
    numbers!(deserialize_f32 visit_f32, deserialize_f64 visit_f64);
    serde::forward_to_deserialize_any! {
        i8 i16 u16 char str string bytes byte_buf unit unit_struct newtype_struct tuple_struct map identifier ignored_any
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value> {
        Err(Error::WontImplement)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_bool(self.take_choice(&self.field.clone(), &["false", "true"])? == 1)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.take_choice(&self.field.clone(), &["None", "Some"])? {
            0 => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let (length, place) = (self.take()?, format!("{} {}", self.field, short_name::<V::Value>()));
        self.coverage.note(&place, &["filled"], if length == 0 { "empty" } else { "filled" });
        self.deserialize_tuple(length, visitor)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value> {
        self.visit_fields(vec![self.field.clone(); length], visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, fields: &[&str], visitor: V) -> Result<V::Value> {
        let record = short_name::<V::Value>();
        self.visit_fields(fields.iter().map(|field| format!("{record}.{field}")).collect(), visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &str,
        variants: &[&str],
        visitor: V,
    ) -> Result<V::Value> {
        let index = self.take_choice(name, variants)?;
        visitor.visit_enum(Variant { tracer: self, index })
    }
}

struct Items<'a, 'b> {
    tracer: &'a mut Tracer<'b>,
    fields: std::vec::IntoIter<String>,
}

impl<'de> de::SeqAccess<'de> for Items<'_, '_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some(field) = self.fields.next() else { return Ok(None) };
        self.tracer.field = field;
        seed.deserialize(&mut *self.tracer).map(Some)
    }
}

struct Variant<'a, 'b> {
    tracer: &'a mut Tracer<'b>,
    index: usize,
}

impl<'de> de::EnumAccess<'de> for Variant<'_, '_> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self)> {
        Ok((seed.deserialize(IntoDeserializer::<Error>::into_deserializer(self.index))?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Variant<'_, '_> {
    type Error = Error;

    fn unit_variant(self) -> Result<()> {
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        seed.deserialize(self.tracer)
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value> {
        de::Deserializer::deserialize_tuple(self.tracer, length, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        de::Deserializer::deserialize_struct(self.tracer, "", fields, visitor)
    }
}
