//! The exact text of a Shoot's provider configs.
//!
//! Gardener stores them as raw JSON and compares their bytes, so another order of keys is a change
//! of the spec. The store sorts keys. Where a config was sent otherwise, the stored Shoot carries
//! its text in an annotation, which is put back in its place on the way out.

use std::collections::BTreeMap;

use serde_json::Value;
use serde_json::value::RawValue;

use super::shoot::PROVIDER_CONFIGS;
use crate::Json;

pub(super) const ANNOTATION: &str = "sandbox.trellis/provider-configs";

/// The text of each config, by its sorted form.
#[derive(Clone, Default)]
pub(super) struct Spellings(BTreeMap<String, String>);

impl Spellings {
    pub(super) fn stored(shoot: &Value) -> Self {
        let text = shoot.annotation(ANNOTATION);
        Self(text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default())
    }

    /// Takes over the configs in a request's body. Returns those that it spells in another way.
    pub(super) fn update(&mut self, body: &[u8]) -> Vec<String> {
        let mut found = Vec::new();
        if let Ok(body) = serde_json::from_slice(body) {
            find(body, &mut found);
        }
        let mut changed = Vec::new();
        for config in found {
            let Ok(sorted) =
                serde_json::from_str(config.get()).map(|value: Value| value.to_string())
            else {
                continue;
            };
            // An event of a watch is one line.
            let text = config.get().replace(['\n', '\r'], "");
            if *self.0.get(&sorted).unwrap_or(&sorted) != text {
                changed.push(sorted.clone());
                self.0.insert(sorted, text);
            }
        }
        changed
    }

    /// Annotates `shoot` with the spellings that it needs.
    pub(super) fn store(mut self, shoot: &mut Value) {
        self.0.retain(|sorted, text| sorted != text && shoot["spec"].to_string().contains(sorted));
        if !self.0.is_empty() {
            shoot.annotate(ANNOTATION, &Value::from_iter(self.0).to_string());
        }
    }

    pub(super) fn write(&self, shoot: &Value) -> String {
        self.0.iter().fold(shoot.to_string(), |shoot, (sorted, text)| shoot.replace(sorted, text))
    }
}

fn find<'a>(value: &'a RawValue, found: &mut Vec<&'a RawValue>) {
    let text = value.get();
    if !text.contains("Config\"") {
        return;
    }
    if let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(text) {
        items.into_iter().for_each(|item| find(item, found));
    }
    for (key, field) in
        serde_json::from_str::<BTreeMap<String, &RawValue>>(text).unwrap_or_default()
    {
        match PROVIDER_CONFIGS.contains(&key.as_str()) {
            true => found.push(field),
            false => find(field, found),
        }
    }
}
