//! Error texts that leak a generated credential. The end-to-end tests use them too.

use fastrand::Rng;

/// The key is written as `$camel`, `$snake`, `$Pascal`, `$ENV`, `$Header` or `$flag`. The secret
/// is escaped as `$json`, `$yaml`, `$xml` or `$url`, or is not: `$word` has no spaces, `$line` has.
pub(crate) const SHAPES: &[&str] = &[
    // Go
    "{User:bob $Pascal:$line Port:22}",
    "&Config{$Pascal:$word,Region:eu-1,}",
    r#"main.Config{User:"bob", $Pascal:"$json"}"#,
    r#"v1.Auth{$Pascal:(*string)("$json")}"#,
    "map[$snake:$line user:bob]",
    "map[Accept:[*/*] $Header:[$word] Via:[proxy]]",
    r#"http.Header{"$Header":[]string{"$json"}}"#,
    r#"map[string]string{"$snake":"$json"}"#,
    "[{Name:$ENV Value:$line ValueFrom:nil}]",
    "[{$ENV $word nil}]",
    r#"v1.EnvVar{Name:"$ENV", Value:"$json"}"#,
    r#"level=error $snake="$json" attempt=1"#,
    // JSON
    r#"{"$camel":"$json"}"#,
    "{\n  \"$snake\" : \"$json\",\n  \"user\": \"bob\"\n}",
    r#"{"$Header":["$json"]}"#,
    r#"{"name":"$ENV","value":"$json"}"#,
    r#"{"value":"$json","name":"$ENV"}"#,
    r#"{"key":"$camel","type":"string","value":"$json"}"#,
    r#"{"$camel":{"value":"$json"}}"#,
    r#"{"ParameterKey":"$Pascal","ParameterValue":"$json"}"#,
    r#"["--user","bob","--$flag","$json"]"#,
    "{'$snake': '$yaml'}",
    // YAML
    "\n$camel: $line\nuser: bob",
    "\nauth:\n  $snake: \"$json\"\n  user: bob",
    "\n$snake: '$yaml'\nuser: bob",
    "\nauth:\n  $camel: |\n    $line\n    $line\n  user: bob",
    "\n$camel: >-\n  $line\nuser: bob",
    "\nenv:\n- name: $ENV\n  value: $line\n- name: USER",
    "\nenv:\n- value: $line\n  name: $ENV",
    // XML
    "<$Pascal>$xml</$Pascal>",
    "<ns:$Pascal encoding=\"plain\">\n  $xml\n</ns:$Pascal>",
    "<$Pascal><![CDATA[$line]]></$Pascal>",
    r#"<login user="bob" $camel="$xml"/>"#,
    r#"<add key="$Pascal" value="$xml"/>"#,
    r#"<entry key="$snake">$xml</entry>"#,
    "<Name>$ENV</Name><Value>$xml</Value>",
    // Kubernetes
    r#"spec.credentials.$camel: Invalid value: "$json": must be longer"#,
    r#"data[$snake]: Invalid value: "$json": is not base64"#,
    r#"spec.$camel[0]: Unsupported value: "$json": "$json" is not allowed"#,
    r#"{"kind":"Secret","data":{"a":"$json","b":"$json"}}"#,
    "\nkind: Secret\nstringData:\n  anything: $line\ntype: Opaque",
    // Headers
    "\n$Header: $word\r\nAccept: */*",
    "Authorization: Bearer $word",
    "\nProxy-Authorization: Custom $word\r\nAccept: */*",
    "map[Authorization:[Basic $word]]",
    "\nCookie: theme=dark; id=$word\r\nAccept: */*",
    // URLs and connection strings
    "https://$url@git.example.com/x",
    "https://$url:x-oauth-basic@git.example.com/x",
    "postgres://bob:$word@db.example.com:5432/x",
    "https://example.com/x?a=1&$snake=$url&b=2",
    "bob:$word@tcp(db.example.com:3306)/x",
    "Server=db;$Pascal=$url;Port=1",
    // Commands
    "$ENV=$word run",
    "export $ENV='$yaml'",
    "tool --$flag $word --v=2",
    r#"tool --$flag="$json" --v=2"#,
    "curl -s -u bob:$word https://example.com",
];

const KEYS: [&str; 9] = [
    "admin password",
    "password",
    "client secret",
    "x auth token",
    "token",
    "api key",
    "secret access key",
    "passphrase",
    "application credential secret",
];

pub(crate) const BEFORE: &str = "login to the depot failed";
pub(crate) const AFTER: &str = "try again tomorrow";

pub(crate) struct Leak {
    /// The shape, between [`BEFORE`] and [`AFTER`].
    pub(crate) text: String,
    /// The secret's runs of letters and digits. None of them may be shown.
    pub(crate) parts: Vec<String>,
}

impl Leak {
    pub(crate) fn new(shape: &str, random: &mut Rng) -> Self {
        let parts: Vec<_> = (0..3).map(|_| part(random)).collect();
        let punctuation: Vec<_> = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~é".chars().collect();
        let mut mark = || punctuation[random.usize(..punctuation.len())];
        let start = format!("{}{}{}{}", mark(), parts[0], mark(), parts[1]);
        // After a final backslash, a closing quote reads as escaped, and the rest is redacted too.
        let (middle, end) = (mark(), Some(mark()).filter(|end| *end != '\\').unwrap_or('!'));
        // Unquoted, a secret cannot start with what would open a string or a list.
        let quoted = format!("{start} {}{end}", parts[2]);
        let start = start.trim_start_matches(|c| "\"'`([{-".contains(c));
        let (word, line) =
            (format!("{start}{middle}{}{end}", parts[2]), format!("{start} {}", parts[2]));
        let xml = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\"", "&quot;")];
        let url = quoted.bytes().map(|byte| match byte.is_ascii_alphanumeric() {
            true => char::from(byte).to_string(),
            false => format!("%{byte:02X}"),
        });

        let key = KEYS[random.usize(..KEYS.len())];
        let capitalized = key.split(' ').map(|word| word[..1].to_uppercase() + &word[1..]);
        let capitalized: Vec<_> = capitalized.collect();
        let fillings = [
            ("camel", key[..1].to_owned() + &capitalized.concat()[1..]),
            ("snake", key.replace(' ', "_")),
            ("Pascal", capitalized.concat()),
            ("ENV", key.replace(' ', "_").to_uppercase()),
            ("Header", capitalized.join("-")),
            ("flag", key.replace(' ', "-")),
            ("json", json_escaped(&format!("{quoted}\", {}", parts[0]))),
            ("yaml", quoted.replace('\'', "''")),
            ("xml", xml.iter().fold(quoted.clone(), |text, (from, to)| text.replace(from, to))),
            ("url", url.collect()),
            ("word", word),
            ("line", line),
        ];
        let mut pieces = shape.split('$');
        let mut text = format!("{BEFORE}: {}", pieces.next().unwrap());
        for piece in pieces {
            let (name, filling) =
                fillings.iter().find(|(name, _)| piece.starts_with(name)).unwrap();
            text += &format!("{filling}{}", &piece[name.len()..]);
        }
        text += &format!("\nhint: {AFTER}");

        // As it is when a server's answer is quoted in an error, and that error in a log.
        for _ in 0..random.usize(..3) {
            text = format!(r#"request failed: {{"message":"{}"}}"#, json_escaped(&text));
        }
        Self { text, parts }
    }

    pub(crate) fn shows_in(&self, output: &str) -> bool {
        self.parts.iter().any(|part| output.contains(part))
    }
}

/// Too short to be redacted for looking random.
fn part(random: &mut Rng) -> String {
    let letters: String = (0..5).map(|_| random.alphabetic()).collect();
    format!("{letters}{}{}", random.u8(10..100), random.lowercase())
}

/// As Go's `encoding/json` does it.
fn json_escaped(text: &str) -> String {
    let quoted = serde_json::to_string(text).unwrap();
    let content = &quoted[1..quoted.len() - 1];
    content.replace('<', r"\u003c").replace('>', r"\u003e").replace('&', r"\u0026")
}
