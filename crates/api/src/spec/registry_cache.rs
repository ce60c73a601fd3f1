//! Registry caches, as a Runtime lists them.

use super::IntOrString;

wire_types! {
    /// A copy of one RegistryCacheConfig in the cluster.
    pub struct RegistryCache {
        required {
            /// The RegistryCacheConfig's name.
            name: String,
            /// Its namespace.
            namespace: String,
            /// Its UID.
            uid: String,
            /// Its spec.
            config: RegistryCacheConfig,
        }
    }

    pub struct RegistryCacheConfig {
        required {
            /// The host of the registry that is cached.
            upstream: String,
        }
        optional {
            /// That registry's URL, where the host is not enough.
            #[serde(rename = "remoteURL")]
            remote_url: String,
            /// The cache's disk.
            volume: CacheVolume,
            /// When cached content is dropped.
            garbage_collection: GarbageCollection,
            /// The Secret in the cluster that holds the registry's credentials.
            secret_reference_name: String,
            /// The proxy between the cache and the registry.
            proxy: CacheProxy,
            /// Stored but not used.
            http: CacheHttp,
        }
    }

    pub struct CacheVolume {
        optional {
            /// The disk's size.
            size: IntOrString,
            /// The disk's storage class.
            storage_class_name: String,
        }
    }

    pub struct GarbageCollection {
        optional {
            /// How long content is kept.
            ttl: String,
        }
    }

    pub struct CacheProxy {
        optional {
            /// The proxy for plain requests.
            http_proxy: String,
            /// The proxy for TLS requests.
            https_proxy: String,
        }
    }

    pub struct CacheHttp {
        optional {
            /// Whether the cache serves over TLS.
            tls: bool,
        }
    }
}
