//! Finds the credentials in URLs.

use std::ops::Range;

use super::cannot_be_a_word;
use super::environment::is_stand_in;
use super::names::{Meaning, meaning_of};

/// The bytes of `text` that are a password, a token in a user's place, or a secret in a query.
pub(super) fn credentials_in(text: &str) -> Vec<Range<usize>> {
    let mut places = Vec::new();
    let mut searched = 0;
    while let Some(found) = text[searched..].find("://") {
        let start = searched + found + "://".len();
        let rest = &text[start..];
        let length = rest.find(|it: char| it.is_whitespace() || "\"'`<>\\".contains(it));
        // A list of addresses may have no spaces in it.
        let address = rest[..length.unwrap_or(rest.len())].split("://").next().unwrap_or_default();
        let within = of_user(address).into_iter().chain(in_query(address));
        places.extend(within.map(|place| start + place.start..start + place.end));
        searched = start + address.len();
    }
    places
}

/// `address` is without its scheme.
fn of_user(address: &str) -> Option<Range<usize>> {
    let authority = address.split(['/', '?', '#']).next()?;
    // If what follows a colon is no port, it is a password with such a character left unescaped.
    let has_no_port =
        |(_, end): (&str, &str)| end.contains(char::is_alphabetic) && !end.contains(']');
    let goes_on = !authority.contains('@') && authority.rsplit_once(':').is_some_and(has_no_port);
    let (user_and_password, _) = if goes_on { address } else { authority }.rsplit_once('@')?;
    let (user, password) = user_and_password.split_once(':').unwrap_or((user_and_password, ""));
    // GitHub takes a token as the user, with this password or with none.
    if matches!(password, "" | "x-oauth-basic") {
        return (user.len() > super::LONG_PIECE).then_some(0..user.len());
    }
    let is_secret = !is_stand_in(password) && password != user;
    is_secret.then_some(user.len() + 1..user_and_password.len())
}

fn in_query(address: &str) -> Vec<Range<usize>> {
    let mut places = Vec::new();
    let mut start = 0;
    for part in address.split(['?', '&', '#', ';', ')']) {
        if let Some((name, value)) = part.split_once('=').filter(|_| start > 0) {
            let may_be_one = matches!(name, "key" | "sig" | "X-Amz-Signature");
            let names_one = meaning_of(name) == Meaning::Secret;
            if names_one && !is_stand_in(value) || may_be_one && cannot_be_a_word(value) {
                places.push(start + name.len() + 1..start + part.len());
            }
        }
        start += part.len() + 1;
    }
    places
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_credentials_and_nothing_else() {
        for (text, expected) in [
            ("at postgres://app:p@ss1@db/x, redis://:hunter@cache", &["p@ss1", "hunter"][..]),
            ("postgres://app:ab/c#d@db/x", &["ab/c#d"]),
            ("amqp://a:first@h,amqp://b:second@h", &["first", "second"]),
            ("https://0123456789abcdefghij@host/r.git", &["0123456789abcdefghij"]),
            ("(https://h/v1?page=2&access_token=abc&key=A1b2C3d4e5)", &["abc", "A1b2C3d4e5"]),
            ("ssh://git@host:22/r https://h:8080/@me?key=name&max_tokens=9", &[]),
            ("postgres://user:password@h postgres://u:$PASSWORD@h ://", &[]),
        ] {
            let found: Vec<_> = credentials_in(text).into_iter().map(|at| &text[at]).collect();
            assert_eq!(found, expected);
        }
    }
}
