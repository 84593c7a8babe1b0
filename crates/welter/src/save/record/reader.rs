//! Reads a record that may have been forged: it never panics, never reserves memory by a length that the input
//! claims, and never recurses without bound.

use std::fmt::Display;

use serde::Deserialize;
use serde::de::value::BorrowedStrDeserializer;
use serde::de::{self, DeserializeSeed, Deserializer, Visitor};

use crate::base::Error;
use crate::save::error::LoadError;

/// How deep values may nest. Game state nests about a dozen deep.
const MAX_DEPTH: u32 = 128;

type Result<T, E = ReadError> = std::result::Result<T, E>;

/// A [`LoadError`] as serde needs it. The box keeps each result small.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub(crate) struct ReadError(Box<LoadError>);

impl ReadError {
    #[cold]
    fn undecodable() -> Self {
        Self(Box::new(LoadError::UNDECODABLE))
    }
}

impl de::Error for ReadError {
    fn custom<T: Display>(_: T) -> Self {
        Self::undecodable()
    }

    fn missing_field(field: &'static str) -> Self {
        Self(Box::new(Error::Invalid { field, problem: "is missing" }.into()))
    }

    fn unknown_field(field: &str, _: &[&str]) -> Self {
        Self(Box::new(LoadError::unknown("field", field)))
    }

    fn unknown_variant(variant: &str, _: &[&str]) -> Self {
        Self(Box::new(LoadError::unknown("variant", variant)))
    }
}

/// Which floating-point numbers a record may hold.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Floats {
    Any,
    /// No NaN, and no infinite `f64`. An `f32` may be infinite, as the fuel of an endless fire is.
    GameState,
}

/// The fields of a struct, or the name of a variant.
struct NameList<'de> {
    names: Vec<&'de str>,
    /// The fields of the last struct that was found to have exactly these names, in this order.
    matched: Option<&'static [&'static str]>,
}

/// A serde deserializer for one record.
pub(crate) struct Reader<'de> {
    input: &'de [u8],
    name_lists: Vec<NameList<'de>>,
    floats: Floats,
    depth: u32,
}

impl<'de> Reader<'de> {
    /// Reads a record's name lists, and has `read_value` read its value. Nothing may be left over.
    pub fn read<T>(
        record: &'de [u8],
        floats: Floats,
        read_value: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T, LoadError> {
        let mut reader = Self { input: record, name_lists: Vec::new(), floats, depth: 0 };
        let value =
            reader.read_name_lists().and_then(|()| read_value(&mut reader)).map_err(|error| *error.0)?;
        if reader.input.is_empty() { Ok(value) } else { Err(LoadError::UNDECODABLE) }
    }

    fn read_name_lists(&mut self) -> Result<()> {
        for _ in 0..self.take_length()? {
            let names = (0..self.take_length()?).map(|_| self.take()).collect::<Result<_>>()?;
            self.name_lists.push(NameList { names, matched: None });
        }
        Ok(())
    }

    #[inline]
    fn take<T: Deserialize<'de>>(&mut self) -> Result<T> {
        let (value, rest) = postcard::take_from_bytes(self.input).map_err(|_| ReadError::undecodable())?;
        self.input = rest;
        Ok(value)
    }

    #[inline]
    fn take_if<T: Deserialize<'de> + Copy>(&mut self, is_sound: impl FnOnce(T, &Self) -> bool) -> Result<T> {
        let value = self.take()?;
        if is_sound(value, self) { Ok(value) } else { Err(ReadError::undecodable()) }
    }

    /// Every item takes a byte at least, so a list cannot be longer than the input.
    fn take_length(&mut self) -> Result<usize> {
        self.take_if(|length: usize, reader| length <= reader.input.len())
    }

    #[inline]
    fn take_list_index(&mut self) -> Result<usize> {
        self.take_if(|index: usize, reader| index < reader.name_lists.len())
    }

    #[inline]
    fn take_unit(&mut self) -> Result<()> {
        self.take_if(|byte: u8, _| byte == 0).map(drop)
    }

    #[inline]
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_DEPTH {
            return Err(ReadError::undecodable());
        }
        self.depth += 1;
        let value = read(self);
        self.depth -= 1;
        value
    }
}

macro_rules! as_in_postcard {
    ($($method:ident $visit:ident),*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            visitor.$visit(self.take()?)
        }
    )*};
}

impl<'de> Deserializer<'de> for &mut Reader<'de> {
    type Error = ReadError;

    as_in_postcard! {
        deserialize_u8 visit_u8, deserialize_u16 visit_u16, deserialize_u32 visit_u32, deserialize_u64 visit_u64,
        deserialize_i8 visit_i8, deserialize_i16 visit_i16, deserialize_i32 visit_i32, deserialize_i64 visit_i64,
        deserialize_u128 visit_u128, deserialize_i128 visit_i128, deserialize_bool visit_bool, deserialize_char visit_char,
        deserialize_str visit_borrowed_str, deserialize_string visit_borrowed_str,
        deserialize_bytes visit_borrowed_bytes, deserialize_byte_buf visit_borrowed_bytes
    }

    serde::forward_to_deserialize_any!(identifier ignored_any);

    /// Values carry no types, so only a type that says what it expects can be read.
    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value> {
        Err(ReadError::undecodable())
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    #[inline]
    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_f32(self.take_if(|value: f32, reader| !value.is_nan() || reader.floats == Floats::Any)?)
    }

    #[inline]
    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor
            .visit_f64(self.take_if(|value: f64, reader| value.is_finite() || reader.floats == Floats::Any)?)
    }

    #[inline]
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.take()? { self.nested(|reader| visitor.visit_some(reader)) } else { visitor.visit_none() }
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.take_unit().and_then(|()| visitor.visit_unit())
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        self.deserialize_unit(visitor)
    }

    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        self.nested(|reader| visitor.visit_newtype_struct(reader))
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let left = self.take_length()?;
        self.nested(|reader| visitor.visit_seq(Items { reader, left }))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let left = self.take_length()?;
        self.nested(|reader| visitor.visit_map(Items { reader, left }))
    }

    #[inline]
    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value> {
        if length == 0 {
            self.take_unit()?;
        }
        self.nested(|reader| visitor.visit_seq(Items { reader, left: length }))
    }

    #[inline]
    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        length: usize,
        visitor: V,
    ) -> Result<V::Value> {
        self.deserialize_tuple(length, visitor)
    }

    /// A struct that was stored with today's fields is read by position, which is fast. Any other is read by name.
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        let index = self.take_list_index()?;
        let list = &mut self.name_lists[index];
        if list.matched.is_some_and(|matched| std::ptr::eq(matched, fields)) || list.names == fields {
            list.matched = Some(fields);
            self.nested(|reader| visitor.visit_seq(Items { reader, left: fields.len() }))
        } else {
            self.nested(|reader| visitor.visit_map(NamedFields { reader, list: index, next: 0, fields }))
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value> {
        self.nested(|reader| visitor.visit_enum(reader))
    }
}

/// The items of a list, a tuple or a map. It gives no size hint, so a list grows only as its items arrive.
struct Items<'a, 'de> {
    reader: &'a mut Reader<'de>,
    left: usize,
}

impl<'de> de::SeqAccess<'de> for Items<'_, 'de> {
    type Error = ReadError;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        seed.deserialize(&mut *self.reader).map(Some)
    }
}

impl<'de> de::MapAccess<'de> for Items<'_, 'de> {
    type Error = ReadError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        de::SeqAccess::next_element_seed(self, seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        seed.deserialize(&mut *self.reader)
    }
}

/// The fields of a struct that has changed since it was stored. Serde fills in those that are missing.
struct NamedFields<'a, 'de> {
    reader: &'a mut Reader<'de>,
    list: usize,
    next: usize,
    /// The fields that the struct has today.
    fields: &'static [&'static str],
}

impl<'de> de::MapAccess<'de> for NamedFields<'_, 'de> {
    type Error = ReadError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some(&name) = self.reader.name_lists[self.list].names.get(self.next) else { return Ok(None) };
        if !self.fields.contains(&name) {
            return Err(de::Error::unknown_field(name, self.fields));
        }
        self.next += 1;
        seed.deserialize(BorrowedStrDeserializer::new(name)).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        seed.deserialize(&mut *self.reader)
    }
}

impl<'de> de::EnumAccess<'de> for &mut Reader<'de> {
    type Error = ReadError;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self)> {
        let index = self.take_list_index()?;
        let [name] = self.name_lists[index].names[..] else { return Err(ReadError::undecodable()) };
        Ok((seed.deserialize(BorrowedStrDeserializer::<ReadError>::new(name))?, self))
    }
}

impl<'de> de::VariantAccess<'de> for &mut Reader<'de> {
    type Error = ReadError;

    fn unit_variant(self) -> Result<()> {
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_tuple(length, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        self.deserialize_struct("", fields, visitor)
    }
}
