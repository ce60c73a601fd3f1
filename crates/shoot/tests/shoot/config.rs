//! The configuration files.

use serde_json::Value;
use trellis_shoot::{AclRanges, Config};

use crate::support::*;

fn converter() -> Value {
    fixture("converter-config.json")
}

fn errors(converter: &[u8], tenants: &str, windows: &str) -> Vec<String> {
    let errors = load(converter, tenants, Some(windows)).unwrap_err();
    errors.iter().map(ToString::to_string).collect()
}

#[test]
fn spaces_around_a_tenants_names_are_no_part_of_them() {
    let read = |pad: &str| {
        let tenants = format!(
            r#"{{"aws": {{"eu": {{"tenantID": "{pad}a{pad}", "secretName": "b{pad}", "serviceURL": "https://c"}}}}}}"#
        );
        load(converter().to_string().as_bytes(), &tenants, Some("{}")).unwrap()
    };
    assert_eq!(read(" "), read(""));
}

#[test]
fn letter_case_and_encoding_make_no_difference() {
    let text = converter().to_string();
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let marked = format!("\u{feff}{text}");
    let cases: [(_, Vec<u8>); 5] = [
        (
            "other letter case",
            text.replace("clientID", "ClientID").replace("converter", "CONVERTER").into(),
        ),
        ("UTF-8 with a mark", marked.clone().into()),
        ("UTF-16, little end first", utf16(&marked, u16::to_le_bytes)),
        ("UTF-16, big end first", utf16(&marked, u16::to_be_bytes)),
        ("UTF-16 without a mark", utf16(&text, u16::to_le_bytes)),
    ];
    let expected = load(text.as_bytes(), "{}", Some("{}")).unwrap();
    assert_eq!(
        (expected.project(), expected.acl_config_map()),
        (Some("demo"), Some("api-server-acl"))
    );
    for (situation, bytes) in cases {
        assert_eq!(load(&bytes, "{}", Some("{}")).as_ref(), Ok(&expected), "{situation}");
    }
    assert_eq!(load(text.as_bytes(), "{}", None), Ok(expected), "the window file is not mounted");
}

#[test]
fn every_bad_value_is_named_with_its_file_and_key() {
    let bad = "kubernetes: {defaultVersion: 1.3, enableKubernetesVersionAutoUpdate: 'yes', defaultOperatorOidc: {clientID: ''}, \
               kubeApiServer: {maxTokenExpiration: 30d, featureGates: {A: 1}}}, dns: {secretName: ''}, gardener: {ProjectName: other}, \
               provider: {aws: true, worker: {defaultMaxEvictRetries: two}}, tolerations: {eu-west-2: [{value: v}]}";
    let with = |patch| converter().with("/converter", patch).to_string().into_bytes();
    let tenants = r#"{"aws": {"eu-central-1": {"tenantID": "a", "serviceURL": "auditlog"}}}"#;
    let windows = r#"{"a": {"begin": "21:00", "end": "230000+0000"}, "b": {"begin": "230000+0100", "end": "221000+0000"}}"#;
    let cases = [
        ("bad values in all three files", errors(&with(bad), tenants, windows)),
        ("an empty object", errors(b"{}", "", "")),
        (
            "a missing tenant file",
            errors(&with("auditLogging: {tenantConfigPath: gone.json}"), "", "{}"),
        ),
        ("named files that are no JSON objects", errors(&with(""), "{\n\"aws\": }", "[]")),
        ("no text", errors(b"{\xff}", "", "")),
    ];
    insta::assert_snapshot!(report(cases));
}

#[test]
fn a_plain_project_needs_no_other_key() {
    let text = br#"{"converter": {"gardener": {"plainProject": true}}}"#;
    assert_eq!(load(text, "", None), Ok(Config::default()));
}

#[test]
fn profile_names_follow_the_landscape_unless_they_are_configured() {
    let names = |config: Config| {
        PROVIDERS
            .map(|provider| config.profile_name(&runtime(&sample(provider))).unwrap().to_owned())
    };
    assert_eq!(names(Config::default()), ["aws", "az", "gcp", "openstack", "alicloud", "gdch"]);
    let kyma = config("provider: {gdch: null, gcp: {cloudProfileName: google}}");
    assert_eq!(names(kyma), ["aws", "az", "google", "converged-cloud-kyma", "alicloud", "cat"]);
}

#[test]
fn the_token_life_is_clamped() {
    for (configured, expected) in
        [("null", "720h0m0s"), ("1h", "720h0m0s"), ("1000h", "1000h0m0s"), ("9000h", "2160h0m0s")]
    {
        let world = World::configured(&format!(
            "kubernetes: {{kubeApiServer: {{maxTokenExpiration: {configured}}}}}"
        ));
        let tokens = &world.spec(&aws())["kubernetes"]["kubeAPIServer"]["serviceAccountConfig"];
        assert_eq!(tokens["maxTokenExpiration"], expected, "{configured}");
    }
}

#[test]
fn bad_acl_ranges_are_refused_with_their_key() {
    let cases = [
        (r#"["192.0.2.0/24"]"#, None, "key kcp-external-nat-ip.json: is missing"),
        (
            "192.0.2.0/24",
            Some(r#""198.51.100.1""#),
            "key acl-list.json: must be a JSON list of strings",
        ),
        (
            r#"["office"]"#,
            Some(r#""198.51.100.1""#),
            r#"key acl-list.json: "office" is no address or range"#,
        ),
    ];
    for (list, address, expected) in cases {
        let data = [("acl-list.json", Some(list)), ("kcp-external-nat-ip.json", address)];
        let data =
            data.into_iter().filter_map(|(key, value)| Some((key.into(), value?.into()))).collect();
        let error = AclRanges::parse(&data).unwrap_err().to_string();
        assert!(error.starts_with(expected), "{error}");
    }
}
