//! An item type for kube's watcher that keeps the JSON, so that no object can fail a list.

use std::borrow::Cow;
use std::fmt;

use kube::Resource;
use kube::core::{DynamicResourceScope, ObjectMeta};
use serde::de::{Error, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use trellis_controller::ports::Object;

/// Under this name, serde_json hands out an object's text without decoding it.
const RAW_VALUE: &str = "$serde_json::private::RawValue";

#[derive(Clone, Debug)]
pub(super) struct Raw<const METADATA_ONLY: bool> {
    /// Only the name and the resource version.
    metadata: ObjectMeta,
    json: Box<str>,
}

impl<'de, const METADATA_ONLY: bool> Deserialize<'de> for Raw<METADATA_ONLY> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Head {
            metadata: Metadata,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Metadata {
            name: Option<String>,
            resource_version: Option<String>,
        }
        let json = deserializer.deserialize_newtype_struct(RAW_VALUE, Text)?;
        let Head { metadata: Metadata { name, resource_version } } =
            serde_json::from_str(&json).map_err(D::Error::custom)?;
        Ok(Self { metadata: ObjectMeta { name, resource_version, ..ObjectMeta::default() }, json })
    }
}

/// As `RawValue`, which fails on a watch event whose `object` comes before its `type`: serde has
/// then decoded the object already.
struct Text;

impl<'de> Visitor<'de> for Text {
    type Value = Box<str>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut raw: A) -> Result<Box<str>, A::Error> {
        Ok(raw.next_entry::<IgnoredAny, _>()?.map(|(_, text)| text).unwrap_or_default())
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, decoded: D) -> Result<Box<str>, D::Error> {
        Ok(Value::deserialize(decoded)?.to_string().into())
    }
}

impl<const METADATA_ONLY: bool> From<Raw<METADATA_ONLY>> for Object {
    fn from(Raw { metadata, json }: Raw<METADATA_ONLY>) -> Self {
        let version = metadata.resource_version.and_then(|it| it.parse().ok()).unwrap_or_default();
        Self { name: metadata.name.unwrap_or_default(), version, json }
    }
}

/// The dynamic type is the collection's URL path, which is all that a watcher needs.
impl<const METADATA_ONLY: bool> Resource for Raw<METADATA_ONLY> {
    type DynamicType = String;
    type Scope = DynamicResourceScope;

    fn url_path(path: &String, _: Option<&str>) -> String {
        path.clone()
    }

    fn metadata_api() -> bool {
        METADATA_ONLY
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.metadata
    }

    fn kind(_: &String) -> Cow<'_, str> {
        Cow::default()
    }

    fn group(_: &String) -> Cow<'_, str> {
        Cow::default()
    }

    fn version(_: &String) -> Cow<'_, str> {
        Cow::default()
    }

    fn plural(_: &String) -> Cow<'_, str> {
        Cow::default()
    }
}
