//! Changes a block's attributes in its text, and leaves the rest of that as it is.

use super::super::lines::{first_line, line_start};
use super::Spelt;
use super::fresh::{Marker, code_info};
use crate::model::{Node, NodeType};

/// `body` spells `new`, but with the attributes of `spelt`. `None` if it has to be written anew.
pub(super) fn with_attributes(spelt: &Spelt<'_>, body: String, new: &Node) -> Option<String> {
    match new.kind {
        NodeType::Heading if first_line(&body).1.is_none() => {
            let (hashes, text) = ("#".repeat(new.level()?.min(7)), body.trim_start_matches('#'));
            let bare = text.trim_end().trim_end_matches('#');
            let is_closed = bare.len() < text.trim_end().len() && bare.ends_with(' ');
            Some(if is_closed { [&hashes, bare, &hashes].concat() } else { hashes + text })
        }
        NodeType::Heading => {
            let sign = ["=", "-"].get(new.level()?.checked_sub(1)?)?;
            let (text, underline) = body.split_at(line_start(&body, body.len()));
            Some([text, &underline.replace(['=', '-'], sign)].concat())
        }
        NodeType::ListItem => {
            let after_marker = Marker::width(&body)?;
            let start = body.len() - body[after_marker..].trim_start_matches([' ', '\t']).len();
            let rest = if spelt.twin.attrs.get("checked").is_some() {
                body.get(start + 3..)?.trim_start_matches(' ')
            } else {
                &body[start..]
            };
            let tick = new
                .attrs
                .get("checked")
                .map_or("", |checked| if checked == true { "[x] " } else { "[ ] " });
            Some([&body[..start], tick, rest].concat())
        }
        NodeType::CodeBlock => {
            let (fence, line) = (spelt.fence()?, first_line(&body).0);
            Some([fence, &code_info(new), &body[line.len()..]].concat())
        }
        // Its first item has been given the number already.
        NodeType::OrderedList => Some(body),
        _ => None,
    }
}
