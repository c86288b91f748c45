//! Just enough of HTML to find ids, addresses and headings.

/// Each opening or closing tag without its angle brackets, and the text after it. Comments are
/// passed over.
fn tags(mut html: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        loop {
            html = html.split_once('<')?.1;
            if html.starts_with("!--") {
                html = html[1..].split_once("-->")?.1;
            } else if html.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/') {
                break;
            }
        }
        let mut quote = None;
        let end = html.find(|c| {
            if quote.is_none_or(|open| open == c) && matches!(c, '"' | '\'') {
                quote = quote.xor(Some(c));
            }
            c == '>' && quote.is_none()
        })?;
        let tag = &html[..end];
        html = &html[end + 1..];
        Some((tag, html.split('<').next().unwrap_or_default()))
    })
}

/// The name and the value of each attribute that has one.
pub fn attributes(html: &str) -> impl Iterator<Item = (&str, &str)> {
    tags(html).flat_map(|(mut rest, _)| {
        std::iter::from_fn(move || {
            let (before, after) = rest.split_once('=')?;
            let (name, after) = (before.split_whitespace().next_back()?, after.trim_start());
            let value;
            (value, rest) = match after.chars().next()? {
                quote @ ('"' | '\'') => after[1..].split_once(quote)?,
                _ => after.split_once(char::is_whitespace).unwrap_or((after, "")),
            };
            Some((name, value))
        })
    })
}

/// The text of each `<h1>` to `<h6>`.
pub fn headings(html: &str) -> impl Iterator<Item = String> {
    let is_heading = |tag: &str| {
        matches!(tag.as_bytes(), [b'h' | b'H', b'1'..=b'6'] | [b'h' | b'H', b'1'..=b'6', b' ', ..])
    };
    let mut tags = tags(html);
    std::iter::from_fn(move || {
        let (_, first) = tags.find(|(tag, _)| is_heading(tag))?;
        let inner =
            tags.by_ref().take_while(|(tag, _)| !tag.strip_prefix('/').is_some_and(is_heading));
        Some(
            std::iter::once(first)
                .chain(inner.map(|(_, text)| text))
                .collect::<String>()
                .trim()
                .to_owned(),
        )
    })
}
