//! JSON that is decoded only where it is looked at.
//!
//! Most of a transcript is never needed, and no format is stable. So a value stays a slice of its
//! line until it is asked for, and one that is missing or of another type reads as nothing.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Index;

use jiff::Timestamp;
use serde::Deserialize;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

/// What published copies put in place of an id.
const REDACTED: &str = "REDACTED";
/// Longer text is no id or path. Both are copied to much else, so this keeps memory linear.
pub const NAME_LIMIT: usize = 4_096;

/// The text of one valid JSON value, or nothing.
#[derive(Clone, Copy, Default)]
pub struct Json<'a>(&'a str);

/// The fields of an object. Indexing by a missing name gives nothing.
#[derive(Default)]
pub struct Object<'a>(Vec<(Cow<'a, str>, Json<'a>)>);

/// A nested object, decoded in the same pass as its parent. Any other value gives the default.
#[derive(Default)]
pub struct Nested<T>(pub T);

/// A message's content, decoded in the same pass as the message.
pub enum Content<B> {
    Text(String),
    Blocks(Vec<B>),
}

/// The values in `text`, each with its own text. Writers sometimes put two records on one line.
pub fn records<'a, T: Deserialize<'a>>(
    text: &'a str,
) -> impl Iterator<Item = serde_json::Result<(T, Json<'a>)>> {
    let mut stream = serde_json::Deserializer::from_str(text).into_iter();
    std::iter::from_fn(move || {
        let start = stream.byte_offset();
        let record = stream.next()?;
        Some(record.map(|record| (record, Json(text[start..stream.byte_offset()].trim_start()))))
    })
}

impl<'a> Json<'a> {
    /// For JSON that a format holds inside a string.
    pub fn parse(text: &'a str) -> Self {
        serde_json::from_str(text).unwrap_or_default()
    }

    pub fn raw(self) -> &'a str {
        self.0
    }

    pub fn exists(self) -> bool {
        !matches!(self.0, "" | "null")
    }

    pub fn is_true(self) -> bool {
        self.0 == "true"
    }

    pub fn is_false(self) -> bool {
        self.0 == "false"
    }

    pub fn is_array(self) -> bool {
        self.0.starts_with('[')
    }

    /// Whether `word` occurs anywhere inside, which costs far less than decoding.
    pub fn mentions(self, word: &str) -> bool {
        memchr::memmem::find(self.0.as_bytes(), word.as_bytes()).is_some()
    }

    /// A string that needs no unescaping, such as a type or a tool's name. Otherwise empty.
    pub fn name(self) -> &'a str {
        self.quoted().unwrap_or_default()
    }

    pub fn id(self) -> Option<&'a str> {
        self.quoted().filter(|id| !matches!(*id, "" | REDACTED) && id.len() <= NAME_LIMIT)
    }

    pub fn path(self) -> Option<String> {
        (self.0.len() <= NAME_LIMIT).then(|| self.string()).flatten()
    }

    pub fn text(self) -> Option<Cow<'a, str>> {
        let inner = self.quoted()?;
        if !inner.contains('\\') {
            return Some(Cow::Borrowed(inner));
        }
        match self.decode::<Content<IgnoredAny>>()? {
            Content::Text(text) => Some(Cow::Owned(text)),
            Content::Blocks(_) => None,
        }
    }

    pub fn string(self) -> Option<String> {
        self.text().map(Cow::into_owned)
    }

    /// A string, or the text of each block in a list.
    pub fn texts(self) -> Vec<String> {
        let text = |block: Json| block.string().or_else(|| block.object()["text"].string());
        self.string().into_iter().chain(self.items().into_iter().filter_map(text)).collect()
    }

    pub fn prose(self) -> String {
        self.string().unwrap_or_else(|| self.texts().join("\n"))
    }

    pub fn number(self) -> Option<usize> {
        self.0.parse().ok()
    }

    /// An RFC 3339 string, or milliseconds since 1970.
    pub fn time(self) -> Option<Timestamp> {
        match self.quoted() {
            Some(text) => text.parse().ok(),
            None => Timestamp::from_millisecond(self.0.parse().ok()?).ok(),
        }
    }

    pub fn object(self) -> Object<'a> {
        self.0.starts_with('{').then(|| self.decode()).flatten().unwrap_or_default()
    }

    pub fn items(self) -> Vec<Json<'a>> {
        self.is_array().then(|| self.decode()).flatten().unwrap_or_default()
    }

    pub fn objects(self) -> impl Iterator<Item = Object<'a>> {
        self.items().into_iter().map(Self::object)
    }

    pub fn value(self) -> Value {
        self.decode().unwrap_or_default()
    }

    pub fn decode<T: Deserialize<'a>>(self) -> Option<T> {
        serde_json::from_str(self.0).ok()
    }

    fn quoted(self) -> Option<&'a str> {
        self.0.strip_circumfix('"', '"')
    }
}

impl<'a> Object<'a> {
    /// The value under the first of `names` that has one.
    pub fn any(&self, names: &[&str]) -> Json<'a> {
        names.iter().map(|name| self[name]).find(|value| value.exists()).unwrap_or_default()
    }

    pub fn fields(&self) -> impl Iterator<Item = (&str, Json<'a>)> {
        self.0.iter().map(|(name, value)| (name.as_ref(), *value))
    }
}

impl<'a> Index<&str> for Object<'a> {
    type Output = Json<'a>;

    fn index(&self, name: &str) -> &Json<'a> {
        self.0.iter().find(|(field, _)| field == name).map_or(&Json(""), |(_, value)| value)
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Json<'a> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        /// Asked for this type, serde_json hands over a value's text once it has checked it.
        /// `RawValue` asks the same and then checks it again, which is a quarter of all reading.
        const RAW: &str = "$serde_json::private::RawValue";
        struct Text;
        impl<'de> Visitor<'de> for Text {
            type Value = &'de str;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("any value")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<&'de str, A::Error> {
                Ok(map.next_entry::<IgnoredAny, _>()?.map_or_default(|(_, text)| text))
            }

            /// The name is private, so a later serde_json may not know it.
            fn visit_newtype_struct<D: Deserializer<'de>>(
                self,
                from: D,
            ) -> Result<&'de str, D::Error> {
                <&RawValue>::deserialize(from).map(RawValue::get)
            }
        }
        from.deserialize_newtype_struct(RAW, Text).map(Self)
    }
}

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        struct Fields;
        impl<'de> Visitor<'de> for Fields {
            type Value = Object<'de>;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                let mut fields = Vec::new();
                while let Some((name, value)) = map.next_entry::<Json, Json>()? {
                    fields.push((name.text().unwrap_or_default(), value));
                }
                Ok(Object(fields))
            }
        }
        from.deserialize_map(Fields)
    }
}

impl<'de, T: Deserialize<'de> + Default> Deserialize<'de> for Nested<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        struct Lenient<T>(PhantomData<T>);
        macro_rules! ignore {
            ($($visit:ident($($value:ty)?)),*) => {$(
                fn $visit<E: Error>(self $(, _: $value)?) -> Result<T, E> {
                    Ok(T::default())
                }
            )*};
        }
        impl<'de, T: Deserialize<'de> + Default> Visitor<'de> for Lenient<T> {
            type Value = T;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("any value")
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
                T::deserialize(MapAccessDeserializer::new(map))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<T, A::Error> {
                IgnoredAny.visit_seq(items).map(|_| T::default())
            }

            ignore!(visit_unit(), visit_str(&str), visit_bool(bool));
            ignore!(visit_u64(u64), visit_i64(i64), visit_f64(f64));
        }
        from.deserialize_any(Lenient(PhantomData)).map(Self)
    }
}

impl<'de, B: Deserialize<'de>> Deserialize<'de> for Content<B> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        struct Either<B>(PhantomData<B>);
        impl<'de, B: Deserialize<'de>> Visitor<'de> for Either<B> {
            type Value = Content<B>;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("a string or a list")
            }

            fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<Self::Value, E> {
                Ok(Content::Text(mend_surrogates(bytes)))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, blocks: A) -> Result<Self::Value, A::Error> {
                Vec::deserialize(SeqAccessDeserializer::new(blocks)).map(Content::Blocks)
            }
        }
        // Asked for bytes, serde_json takes a string or a list, and lets half an emoji through.
        from.deserialize_bytes(Either(PhantomData))
    }
}

/// Turns each lone surrogate, three bytes led by 0xED, into one replacement character.
fn mend_surrogates(bytes: &[u8]) -> String {
    if let Ok(text) = str::from_utf8(bytes) {
        return text.to_owned();
    }
    let mend =
        |chunk: &std::str::Utf8Chunk| if chunk.invalid() == [0xED] { "\u{FFFD}" } else { "" };
    bytes.utf8_chunks().flat_map(|chunk| [chunk.valid(), mend(&chunk)]).collect()
}
