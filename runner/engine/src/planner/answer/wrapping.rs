//! Finds the JSON in an answer that a model has put in a code fence, or after its reasoning.

use serde::de::IgnoredAny;

const THINKING_TAGS: [(&str, &str); 2] = [("<think>", "</think>"), ("<thinking>", "</thinking>")];

/// Gives the answer as it is if it has no wrapping, for the reader to say what is wrong with it.
pub(super) fn json_in(answer: &str) -> Result<&str, &'static str> {
    let answer = after_thinking(docmuster_document::files::without_bom(answer).trim())?;
    if answer.starts_with('{') {
        return Ok(answer);
    }
    match fenced_objects(answer)[..] {
        [] => Ok(answer),
        [only] => Ok(only),
        _ => Err("it has several code fences with JSON in them"),
    }
}

/// Reasoning may hold drafts, which must never be taken for the answer.
fn after_thinking(mut answer: &str) -> Result<&str, &'static str> {
    for (opener, closer) in THINKING_TAGS {
        // The opener is missing where the chat template has put it in the prompt.
        if let Some(at) = answer.find(closer)
            && !answer.starts_with(opener)
            && !is_within_an_object(answer, at)
        {
            answer = answer[at + closer.len()..].trim_start();
        }
        while answer.starts_with(opener) {
            answer = answer.split_once(closer).ok_or("its reasoning does not end")?.1.trim_start();
        }
    }
    Ok(answer)
}

/// An edit may well write about such tags.
fn is_within_an_object(answer: &str, at: usize) -> bool {
    let bare = object_at_start(answer).into_iter();
    bare.chain(fenced_objects(answer)).any(|object| {
        let start = object.as_ptr().addr() - answer.as_ptr().addr();
        (start..start + object.len()).contains(&at)
    })
}

/// An object's end is found by parsing it, since its own text may have fences too.
fn fenced_objects(mut text: &str) -> Vec<&str> {
    let mut objects = Vec::new();
    while let Some(at) = text.find(['`', '~']) {
        let opens_fence = starts_with_fence(&text[at..]);
        text = text[at..].trim_start_matches(['`', '~']);
        let content = text.trim_start_matches(' ').trim_start_matches(char::is_alphanumeric);
        let content = content.trim_start();
        let Some(object) = opens_fence.then(|| object_at_start(content)).flatten() else {
            continue;
        };
        text = content[object.len()..].trim_start();
        if text.is_empty() || starts_with_fence(text) {
            objects.push(object);
        }
    }
    objects
}

fn starts_with_fence(text: &str) -> bool {
    text.starts_with("```") || text.starts_with("~~~")
}

fn object_at_start(text: &str) -> Option<&str> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    let is_object = text.starts_with('{') && matches!(values.next(), Some(Ok(_)));
    is_object.then(|| &text[..values.byte_offset()])
}

#[cfg(test)]
mod tests {
    use super::*;

    const JSON: &str = r#"{"markdown": "```json\n{}\n```\n<think>a</think>"}"#;

    #[test]
    fn finds_the_one_object_that_is_the_answer() {
        for wrapping in [
            "\u{feff} JSON\n",
            "```json\nJSON\n```",
            "```\r\nJSON\r\n```\r\n",
            "~~~~ json5\nJSON\n~~~~",
            "```json JSON```",
            "Here is `one`:\n\n```json\nJSON\n```\nThat is all.",
            "<think>Say {\"a\": 1}?\n```json\n{}\n```\n</think>\n\nJSON",
            "<thinking>Hm.</thinking>```json\nJSON\n```",
            "{\"a\": 1} is a draft.\n</think>\nJSON",
            "<think>One.</think><think>Two.</think>JSON",
        ] {
            assert_eq!(json_in(&wrapping.replace("JSON", JSON)), Ok(JSON), "{wrapping}");
        }
    }

    #[test]
    fn takes_no_draft_and_makes_no_choice() {
        assert!(json_in("<think>Perhaps:\n```json\n{}\n```").is_err());
        assert_eq!(json_in("<think>\n```json\n{}\n```\n</think>No."), Ok("No."));
        assert!(json_in("```\n{}\n```\nor\n```\n{\"a\": 1}\n```").is_err());
        assert_eq!(json_in("I would not say {}."), Ok("I would not say {}."));
    }
}
