//! Notices from a server's count of tokens that it has dropped a part of the prompt.
//!
//! Ollama cuts a prompt that does not fit its context, to that size or to half of it and two
//! tokens, and answers as if nothing had happened. The model's tokenizer is not known here, so the
//! count is held against a floor that none gets below.

use super::prompt::Prompt;
use crate::protocol::Usage;

/// No context holds less than our instructions, so a smaller count means something else.
const SMALLEST_CONTEXT: u64 = 1024;
/// A cut can miss the context's size by the few tokens that mark a prompt's start.
const SLACK: u64 = 4;
/// A longer word, or a sentence in a script without spaces, is several tokens.
const MOST_BYTES_PER_TOKEN: usize = 12;

/// Whether a count shows that a part of the prompt was dropped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Loss {
    None,
    /// The count is a context's size, but the whole prompt may have just that many tokens.
    Possible,
    Certain,
}

pub(super) fn loss(prompt: &Prompt, usage: Usage, is_ollama: bool) -> Loss {
    let count = usage.input_tokens;
    if count < SMALLEST_CONTEXT {
        return Loss::None;
    }
    // Some gateways leave the cached tokens out of the count.
    let read = if is_ollama { count } else { count.saturating_add(usage.cached_tokens) };
    let is_near_multiple_of = |unit: u64| count.saturating_add(SLACK) % unit <= 2 * SLACK;
    let is_far_below = |text: &str| read < (fewest_tokens(text) / 2).min(text.len() as u64 / 8);
    let whole = [&*prompt.standing, &prompt.task()].concat();
    let is_cut = if is_near_multiple_of(512) {
        read < fewest_tokens(&whole)
    } else if is_near_multiple_of(500) {
        is_far_below(&whole)
    } else {
        // It is no context's size, and the server may have counted only what it had not cached.
        is_far_below(&prompt.step)
    };
    if is_cut {
        Loss::Certain
    } else if is_ollama && count.is_power_of_two() && read < fewest_tokens(&whole) * 3 / 2 {
        // Ordinary text has up to half as many tokens again as the floor.
        Loss::Possible
    } else {
        Loss::None
    }
}

/// Tokenizers split text at the edges of words before they merge anything, so each word costs a
/// token, and so does the punctuation between two words. One mark may join the word after it.
fn fewest_tokens(text: &str) -> u64 {
    let is_in_word = |it: char| it.is_alphanumeric() || !it.is_ascii() && !it.is_whitespace();
    let words = text.split(|it| !is_in_word(it)).filter(|word| !word.is_empty());
    let gaps = text.split(is_in_word).filter(|gap| gap.trim_start().len() > 1);
    (words.map(fewest_tokens_of_word).sum::<usize>() + gaps.count()) as u64
}

/// A character that repeats, as in a rule or a drawing, can be almost free.
fn fewest_tokens_of_word(word: &str) -> usize {
    let mut letters: Vec<char> = word.chars().filter(|it| it.is_alphanumeric()).collect();
    letters.dedup();
    let bytes: usize = letters.into_iter().map(char::len_utf8).sum();
    (bytes / MOST_BYTES_PER_TOKEN).max(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SENTENCE: &str = "The plan has many plain words in it. ";

    fn loss_of(step: &str, counts: [u64; 2], is_ollama: bool) -> Loss {
        let prompt = Prompt {
            standing: SENTENCE.repeat(90),
            mission: String::new(),
            step: step.to_owned(),
            holds_schema: false,
        };
        let [input_tokens, cached_tokens] = counts;
        loss(&prompt, Usage { input_tokens, cached_tokens, ..Usage::CALL }, is_ollama)
    }

    #[test]
    fn notices_any_size_of_context_and_any_script() {
        for long in [SENTENCE.repeat(10_000), "计划里有很多普通的词语".repeat(30_000)] {
            for count in [1026, 2048, 2050, 4096, 6000, 7777, 32_770] {
                assert_eq!(loss_of(&long, [count, 0], false), Loss::Certain, "{count}");
                assert_eq!(loss_of(&long, [count, count - 1], true), Loss::Certain, "{count}");
            }
        }
    }

    #[test]
    fn notices_a_small_loss() {
        assert_eq!(loss_of(&SENTENCE.repeat(380), [4096, 0], false), Loss::Certain);
        assert_eq!(loss_of(&SENTENCE.repeat(300), [4096, 0], true), Loss::Possible);
    }

    #[test]
    fn raises_no_false_alarm() {
        let long = SENTENCE.repeat(1000);
        for counts in [[0, 0], [100, 0], [9810, 9000], [9728, 128], [2048, 7762], [9001, 0]] {
            assert_eq!(loss_of(&long, counts, false), Loss::None, "{counts:?}");
        }
        for unit in ["a", " ", "-", "─", "\n", "=-"] {
            assert_eq!(loss_of(&unit.repeat(200_000), [2048, 0], true), Loss::None, "{unit:?}");
        }
    }
}
