//! Writes a record.

use postcard::ser_flavors::Flavor;
use postcard::{Error, Result};
use serde::Serialize;
use serde::ser::{self, Serializer};

/// A serde serializer for one record.
#[derive(Default)]
pub(crate) struct Writer {
    value: Vec<u8>,
    name_lists: Vec<Vec<&'static str>>,
    /// The fields so far of every struct that is still being written, the innermost last.
    open_fields: Vec<&'static str>,
}

/// Lets postcard write to the end of a vector.
struct Append<'a>(&'a mut Vec<u8>);

impl Flavor for Append<'_> {
    type Output = ();

    #[inline]
    fn try_push(&mut self, byte: u8) -> Result<()> {
        self.0.push(byte);
        Ok(())
    }

    #[inline]
    fn try_extend(&mut self, bytes: &[u8]) -> Result<()> {
        self.0.extend_from_slice(bytes);
        Ok(())
    }

    fn finalize(self) -> Result<()> {
        Ok(())
    }
}

impl Writer {
    /// Gives the record: the name lists, and then the value.
    pub fn finish(self) -> Vec<u8> {
        let mut record =
            postcard::to_allocvec(&self.name_lists).expect("postcard takes any lists of strings");
        record.extend_from_slice(&self.value);
        record
    }

    #[inline]
    fn postcard(&mut self) -> postcard::Serializer<Append<'_>> {
        postcard::Serializer { output: Append(&mut self.value) }
    }

    fn write_length(&mut self, length: Option<usize>) -> Result<&mut Self> {
        length.ok_or(Error::SerializeSeqLengthUnknown)?.serialize(&mut self.postcard())?;
        Ok(self)
    }

    fn write_variant(&mut self, variant: &'static str) -> Result<&mut Self> {
        intern(&mut self.name_lists, &[variant]).serialize(&mut self.postcard())?;
        Ok(self)
    }

    /// A struct's fields are known only at its end, so one byte is left for the index of their list.
    fn open_struct(&mut self) -> StructWriter<'_> {
        self.value.push(0);
        StructWriter { index_at: self.value.len() - 1, first_field: self.open_fields.len(), writer: self }
    }
}

/// Gives the index of a list of names, which is added if it is new.
fn intern(lists: &mut Vec<Vec<&'static str>>, names: &[&'static str]) -> usize {
    // The same struct gives the same addresses each time, which saves comparing the letters.
    let is_same = |(a, b): (&&str, &&str)| std::ptr::eq(*a, *b) || a == b;
    let found =
        lists.iter().rposition(|list| list.len() == names.len() && list.iter().zip(names).all(is_same));
    found.unwrap_or_else(|| {
        lists.push(names.to_vec());
        lists.len() - 1
    })
}

macro_rules! as_in_postcard {
    ($($method:ident($type:ty)),*) => {$(
        #[inline]
        fn $method(self, value: $type) -> Result<()> {
            self.postcard().$method(value)
        }
    )*};
}

impl<'a> Serializer for &'a mut Writer {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = StructWriter<'a>;
    type SerializeStructVariant = StructWriter<'a>;

    as_in_postcard! {
        serialize_u8(u8), serialize_u16(u16), serialize_u32(u32), serialize_u64(u64), serialize_u128(u128),
        serialize_i8(i8), serialize_i16(i16), serialize_i32(i32), serialize_i64(i64), serialize_i128(i128),
        serialize_f32(f32), serialize_f64(f64), serialize_bool(bool), serialize_char(char),
        serialize_str(&str), serialize_bytes(&[u8])
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    #[inline]
    fn serialize_none(self) -> Result<()> {
        self.serialize_bool(false)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<()> {
        self.serialize_bool(true)?;
        value.serialize(self)
    }

    /// Every value takes a byte at least, so the reader can refuse a list that is longer than its input.
    fn serialize_unit(self) -> Result<()> {
        self.serialize_u8(0)
    }

    fn serialize_unit_struct(self, _: &str) -> Result<()> {
        self.serialize_unit()
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Result<()> {
        value.serialize(self)
    }

    fn serialize_seq(self, length: Option<usize>) -> Result<Self> {
        self.write_length(length)
    }

    fn serialize_map(self, length: Option<usize>) -> Result<Self> {
        self.write_length(length)
    }

    #[inline]
    fn serialize_tuple(self, length: usize) -> Result<Self> {
        if length == 0 {
            self.serialize_unit()?;
        }
        Ok(self)
    }

    #[inline]
    fn serialize_tuple_struct(self, _: &str, length: usize) -> Result<Self> {
        self.serialize_tuple(length)
    }

    fn serialize_struct(self, _: &str, _: usize) -> Result<StructWriter<'a>> {
        Ok(self.open_struct())
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &'static str) -> Result<()> {
        self.write_variant(variant).map(drop)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<()> {
        value.serialize(self.write_variant(variant)?)
    }

    fn serialize_tuple_variant(self, _: &str, _: u32, variant: &'static str, length: usize) -> Result<Self> {
        self.write_variant(variant)?.serialize_tuple(length)
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<StructWriter<'a>> {
        Ok(self.write_variant(variant)?.open_struct())
    }
}

macro_rules! items_in_order {
    ($($trait:ident: $($method:ident),*;)*) => {$(
        impl ser::$trait for &mut Writer {
            type Ok = ();
            type Error = Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<()> {
                item.serialize(&mut **self)
            })*

            #[inline]
            fn end(self) -> Result<()> {
                Ok(())
            }
        }
    )*};
}

items_in_order! {
    SerializeSeq: serialize_element;
    SerializeTuple: serialize_element;
    SerializeTupleStruct: serialize_field;
    SerializeTupleVariant: serialize_field;
    SerializeMap: serialize_key, serialize_value;
}

/// Writes the fields of one struct.
pub(crate) struct StructWriter<'a> {
    writer: &'a mut Writer,
    /// Where in the value the index of its name list goes.
    index_at: usize,
    /// Where its fields begin among the open ones.
    first_field: usize,
}

impl StructWriter<'_> {
    fn close(self) -> Result<()> {
        let Writer { value, name_lists, open_fields } = self.writer;
        let index = intern(name_lists, &open_fields[self.first_field..]);
        open_fields.truncate(self.first_field);
        // Postcard's varint is one byte up to 127.
        match u8::try_from(index) {
            Ok(byte @ ..128) => value[self.index_at] = byte,
            _ => _ = value.splice(self.index_at..=self.index_at, postcard::to_allocvec(&index)?),
        }
        Ok(())
    }
}

macro_rules! named_fields {
    ($($trait:ident),*) => {$(
        impl ser::$trait for StructWriter<'_> {
            type Ok = ();
            type Error = Error;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result<()> {
                self.writer.open_fields.push(name);
                value.serialize(&mut *self.writer)
            }

            fn end(self) -> Result<()> {
                self.close()
            }
        }
    )*};
}

named_fields!(SerializeStruct, SerializeStructVariant);
