//! What the name of a variable or a setting says about its value.

/// A word that ends in one of these names a secret, as `PGPASSWORD` does.
const SECRET_ENDINGS: [&str; 14] = [
    "TOKEN",
    "SECRET",
    "PASSWORD",
    "PASSWD",
    "PASSPHRASE",
    "CREDENTIAL",
    "CREDENTIALS",
    "APIKEY",
    "ACCESSKEY",
    "SECRETKEY",
    "PRIVATEKEY",
    "SIGNINGKEY",
    "ENCRYPTIONKEY",
    "AUTHORIZATION",
];
/// These name a secret only as a word of their own after another: `BYPASS` and `PWD` are harmless.
const ABBREVIATIONS: [&str; 4] = ["PASS", "PWD", "PW", "PAT"];
/// These words often name a secret, but have other meanings too.
const HINTS: [&str; 11] = [
    "KEY", "KEYS", "TOKENS", "SECRETS", "AUTH", "CREDS", "COOKIE", "BEARER", "JWT", "SALT",
    "SESSION",
];
/// After the word for a secret, these say that the value is where it is kept, as in `TOKEN_FILE`.
const PLACES: [&str; 8] = ["FILE", "PATH", "PATHS", "DIR", "SOCK", "URL", "URI", "NAME"];
/// After a hint, these say that the value only describes something, as in `AUTH_METHOD`.
const PROPERTIES: [&str; 20] = [
    "HELPER",
    "STORE",
    "SCOPE",
    "ENDPOINT",
    "HOST",
    "DOMAIN",
    "ADDRESS",
    "ID",
    "TYPE",
    "METHOD",
    "MODE",
    "MODEL",
    "PROVIDER",
    "ALGORITHM",
    "VERSION",
    "USER",
    "USERNAME",
    "ISSUER",
    "AUDIENCE",
    "MANAGER",
];
/// After the word for a secret, these only say which of several it is, as in `DB_PASSWORD_PROD`.
const STAGES: [&str; 8] =
    ["PROD", "PRODUCTION", "LIVE", "STAGING", "STAGE", "DEV", "DEVELOPMENT", "TEST"];
/// These give a hint another meaning, as in `CACHE_KEY`.
const OTHER_MEANINGS: [&str; 7] =
    ["PUBLIC", "CACHE", "ISSUE", "SORT", "PARTITION", "XDG", "DESKTOP"];

/// What a name says its value is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Meaning {
    /// It ends in the word for a secret, as `GITHUB_TOKEN` does, or in that and a stage.
    Secret,
    /// Other words follow that word, as in `API_TOKEN_EU` or `SECRET_REGION`.
    QualifiedSecret,
    /// A secret or a fact about one: `VAULT_SECRET_ID` and `TOKEN_TYPE` look alike.
    SecretOrProperty,
    /// It has only a hint, as `DEPLOY_KEY` has.
    Hinted,
    /// A place, a property or a key of another kind.
    Harmless,
    /// It says nothing either way.
    Unknown,
}

pub(super) fn meaning_of(name: &str) -> Meaning {
    let words = words_of(name);
    let has_any = |words: &[String], list: &[&str]| words.iter().any(|it| list.contains(&&**it));
    let is_abbreviation = |index: usize| index > 0 && ABBREVIATIONS.contains(&&*words[index]);
    // The words are joined, so that `API_KEY` counts as `APIKEY` does.
    let ends_a_secret = |&index: &usize| {
        let joined = words[..=index].concat();
        SECRET_ENDINGS.iter().any(|ending| joined.ends_with(ending))
            || is_abbreviation(index) && index + 1 == words.len()
    };
    if let Some(index) = (0..words.len()).rfind(ends_a_secret) {
        return match &words[index + 1..] {
            [] => Meaning::Secret,
            [stage] if STAGES.contains(&&**stage) => Meaning::Secret,
            after if has_any(after, &PLACES) => Meaning::Harmless,
            after if has_any(after, &PROPERTIES) => Meaning::SecretOrProperty,
            _ => Meaning::QualifiedSecret,
        };
    }
    let is_hint = |&index: &usize| HINTS.contains(&&*words[index]) || is_abbreviation(index);
    let hint = (0..words.len()).rfind(is_hint);
    let after = &words[hint.map_or(0, |index| index + 1)..];
    let last = &after[after.len().saturating_sub(1)..];
    if has_any(after, &PLACES) || has_any(last, &PROPERTIES) || has_any(&words, &OTHER_MEANINGS) {
        Meaning::Harmless
    } else if hint.is_some() {
        Meaning::Hinted
    } else {
        Meaning::Unknown
    }
}

/// In capitals, and without the number that tells `TOKEN2` from `TOKEN`.
pub(super) fn words_of(name: &str) -> Vec<String> {
    let words = name.split(|it: char| !it.is_ascii_alphanumeric());
    let words = words.map(|word| word.trim_end_matches(|it: char| it.is_ascii_digit()));
    words.filter(|word| !word.is_empty()).map(str::to_ascii_uppercase).collect()
}
