//! The cluster's domain, and the extension that serves DNS records under it.

use serde_json::{Value, json};

use crate::config::Dns;
use crate::extension::{edit, find};
use crate::input::RenderInput;
use crate::json::{Json, is_void};

const SERVICE: &str = "shoot-dns-service";

pub(super) fn write(input: &RenderInput, shoot: &mut Value) {
    let own = input
        .config
        .dns
        .as_ref()
        .map(|dns| (dns, format!("{}.{}", input.identity.shoot, dns.suffix)));
    // A Shoot's domain cannot change, so one under another domain keeps its DNS settings.
    let live = input.live.at("spec.dns");
    let own = own.filter(|(_, domain)| {
        is_void(live) || (live["domain"] == *domain && !live.list("providers").is_empty())
    });
    if let Some((dns, domain)) = &own {
        shoot.set("spec.dns.domain", &**domain);
        primary_provider(dns, domain, shoot.list_mut("spec.dns.providers"));
    }
    if !input.config.kyma {
        return;
    }

    let is_new = find(shoot, SERVICE).is_none();
    let extension = edit(shoot, SERVICE);
    if is_new {
        extension.overlay(json!({"providerConfig": {
            "apiVersion": "service.dns.extensions.gardener.cloud/v1alpha1",
            "kind": "DNSConfig",
            "dnsProviderReplication": {"enabled": true},
            "syncProvidersFromShootSpecDNS": true,
        }}));
    }
    if let Some((dns, domain)) = &own
        && (is_new || !extension.list("providerConfig.providers").is_empty())
    {
        service_provider(dns, domain, extension.list_mut("providerConfig.providers"));
    }
}

fn primary_provider(dns: &Dns, domain: &str, providers: &mut Vec<Value>) {
    let provider = first_or_new(providers, |provider| provider["primary"] == true);
    provider.overlay(json!({"type": dns.provider, "primary": true}));
    provider.fill("domains.include", Some(json!([domain])));
    if provider.text("credentialsRef.name").or(provider.text("secretName")) != Some(&dns.secret) {
        provider.unset("secretName");
        provider.set(
            "credentialsRef",
            json!({"apiVersion": "v1", "kind": "Secret", "name": dns.secret}),
        );
    }
}

fn service_provider(dns: &Dns, domain: &str, providers: &mut Vec<Value>) {
    let provider =
        first_or_new(providers, |provider| provider.texts("domains.include").contains(&domain));
    provider.set("type", &*dns.provider);
    provider.fill("domains.include", Some(json!([domain])));
    let credentials = format!("{SERVICE}-{}", dns.secret);
    if provider.text("credentials").or(provider.text("secretName")) != Some(&credentials) {
        provider.unset("secretName");
        provider.set("credentials", credentials);
    }
}

fn first_or_new(list: &mut Vec<Value>, is_ours: impl Fn(&Value) -> bool) -> &mut Value {
    let index = list.iter().position(is_ours).unwrap_or(list.len());
    if index == list.len() {
        list.push(Value::Null);
    }
    &mut list[index]
}
