//! The bytes of a write.

use serde_json::{Value, json};
use trellis_shoot::request_body;

/// As Go writes them: `kind` first, `<` escaped, and a number that JSON can spell in two ways.
const INFRASTRUCTURE: &str = r#"{"kind":"InfrastructureConfig","apiVersion":"v1","z":1.50}"#;
const POOL: &str = r#"{"kind":"WorkerConfig","apiVersion":"v1","script":"a \u003c b"}"#;

fn live() -> String {
    let pools = format!(r#"[{{"name":"a"}},{{"name":"b","providerConfig":{POOL}}}]"#);
    format!(
        r#"{{"spec":{{"provider":{{"infrastructureConfig":{INFRASTRUCTURE},"workers":{pools}}}}}}}"#
    )
}

fn body(shoot: &Value, live: &str) -> String {
    let body = request_body(shoot, Some(live));
    assert_eq!(serde_json::from_str::<Value>(&body).unwrap(), *shoot);
    body
}

#[test]
fn unchanged_provider_configs_keep_their_bytes() {
    let mut shoot: Value = serde_json::from_str(&live()).unwrap();
    assert_eq!(body(&shoot, &live()), live());

    let pools = shoot["spec"]["provider"]["workers"].as_array_mut().unwrap();
    pools.remove(0);
    pools[0]["maximum"] = json!(9);
    let written = body(&shoot, &live());
    assert!(written.contains(INFRASTRUCTURE) && written.contains(POOL), "{written}");
}

#[test]
fn new_text_is_escaped_as_gardener_will_return_it() {
    let shoot = json!({"<": "a&b>\u{2028}"});
    let expected = r#"{"\u003c":"a\u0026b\u003e\u2028"}"#;
    assert_eq!(request_body(&shoot, None), expected);
    for odd in ["", "[1]", "{\"<\": {}}", "{"] {
        assert_eq!(body(&shoot, odd), expected, "{odd}");
    }
}
