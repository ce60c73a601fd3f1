//! The bytes of a Shoot that is written.
//!
//! Gardener compares provider configs byte by byte, and some providers hash those of a pool. Keys
//! in another order would start a reconcile, or replace nodes.

use std::collections::BTreeMap;

use serde_json::Value;
use serde_json::value::RawValue;

/// Encodes `shoot`. Whatever is the same in `live`, the JSON that was read, keeps its bytes.
pub fn request_body(shoot: &Value, live: Option<&str>) -> String {
    let live = live.and_then(|live| serde_json::from_str(live).ok());
    encode(shoot, live)
}

fn encode(value: &Value, live: Option<&RawValue>) -> String {
    let Some(live) = live.map(RawValue::get) else { return as_go_writes(value) };
    let old = serde_json::from_str::<Value>(live).ok();
    match value {
        _ if old.as_ref() == Some(value) => live.to_owned(),
        Value::Object(fields) => {
            let live: BTreeMap<String, &RawValue> = serde_json::from_str(live).unwrap_or_default();
            let fields = fields.iter().map(|(key, value)| {
                let value = encode(value, live.get(key).copied());
                format!("{}:{value}", as_go_writes(&key.as_str().into()))
            });
            format!("{{{}}}", Vec::from_iter(fields).join(","))
        }
        Value::Array(items) => {
            let live: Vec<&RawValue> = serde_json::from_str(live).unwrap_or_default();
            let old = old.as_ref().and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
            let items = items.iter().enumerate().map(|(index, item)| {
                let index = position_of(item, old).unwrap_or(index);
                encode(item, live.get(index).copied())
            });
            format!("[{}]", Vec::from_iter(items).join(","))
        }
        _ => as_go_writes(value),
    }
}

/// Pools go by name and extensions by type, wherever they have moved in their list.
fn position_of(item: &Value, list: &[Value]) -> Option<usize> {
    let key = ["name", "type"].into_iter().find(|key| !item[key].is_null())?;
    list.iter().position(|other| other[key] == item[key])
}

/// Escapes what Go does. Otherwise the text would be read back in other bytes than are stored.
fn as_go_writes(value: &Value) -> String {
    let escape = |text: String, c: char| text.replace(c, &format!("\\u{:04x}", u32::from(c)));
    ['<', '>', '&', '\u{2028}', '\u{2029}'].into_iter().fold(value.to_string(), escape)
}
