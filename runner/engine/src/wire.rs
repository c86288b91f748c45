//! The messages of Hocuspocus and y-websocket, in lib0's encoding. Yjs updates pass through unread.
//!
//! A Hocuspocus frame is a document's name and then a message. A y-websocket frame is the message.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Message<'a> {
    /// "This is my state vector; send me the rest."
    Step1(&'a [u8]),
    /// The answer to that.
    Step2(&'a [u8]),
    Update(&'a [u8]),
    /// See [`read_awareness`].
    Awareness(&'a [u8]),
    QueryAwareness,
    /// The rest are Hocuspocus's own, bar that y-websocket knows `Denied`.
    Token(&'a str),
    Denied(&'a str),
    Authenticated {
        is_read_only: bool,
    },
    Stateless(&'a str),
    Close(&'a str),
    /// Whether the oldest update that has had no answer was taken.
    Status(bool),
    Unknown,
}

#[derive(Debug, thiserror::Error)]
#[error("the message is cut short or malformed")]
pub struct Malformed;

/// One client's entry in an awareness update. The state is JSON, and `null` for one who has left.
#[derive(Clone, Debug, PartialEq)]
pub struct Awareness {
    pub client: u64,
    pub clock: u64,
    pub state: String,
}

struct Input<'a>(&'a [u8]);

impl<'a> Input<'a> {
    fn number(&mut self) -> Result<u64, Malformed> {
        let length =
            1 + self.0.iter().take(8).position(|byte| byte & 0x80 == 0).ok_or(Malformed)?;
        let digits = self.0.split_off(..length).ok_or(Malformed)?;
        Ok(digits.iter().rev().fold(0, |number, byte| number << 7 | u64::from(byte & 0x7f)))
    }

    fn bytes(&mut self) -> Result<&'a [u8], Malformed> {
        let length = usize::try_from(self.number()?).map_err(|_| Malformed)?;
        self.0.split_off(..length).ok_or(Malformed)
    }

    fn text(&mut self) -> Result<&'a str, Malformed> {
        str::from_utf8(self.bytes()?).map_err(|_| Malformed)
    }
}

fn put_number(out: &mut Vec<u8>, mut number: u64) {
    while number > 0x7f {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

fn put_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    put_number(out, bytes.len() as u64);
    out.extend_from_slice(bytes);
}

impl<'a> Message<'a> {
    /// Reads a y-websocket frame.
    pub fn read(frame: &'a [u8]) -> Result<Self, Malformed> {
        let mut input = Input(frame);
        Ok(match input.number()? {
            // Hocuspocus has a second type for a sync message that wants no first step in return.
            0 | 4 => match input.number()? {
                0 => Self::Step1(input.bytes()?),
                1 => Self::Step2(input.bytes()?),
                2 => Self::Update(input.bytes()?),
                _ => return Err(Malformed),
            },
            1 => Self::Awareness(input.bytes()?),
            2 => match input.number()? {
                0 => Self::Token(input.text().unwrap_or_default()),
                1 => Self::Denied(input.text()?),
                2 => Self::Authenticated { is_read_only: input.text()? == "readonly" },
                _ => Self::Unknown,
            },
            3 => Self::QueryAwareness,
            5 => Self::Stateless(input.text()?),
            7 => Self::Close(input.text().unwrap_or_default()),
            8 => Self::Status(input.number()? == 1),
            _ => Self::Unknown,
        })
    }

    /// Reads a Hocuspocus frame. The name may have a NUL and an id after it.
    pub fn read_named(frame: &'a [u8]) -> Result<(&'a str, Self), Malformed> {
        let mut input = Input(frame);
        Ok((input.text()?, Self::read(input.0)?))
    }

    /// A Hocuspocus frame or, without a name, one of y-websocket.
    pub fn frame(self, name: Option<&str>) -> Vec<u8> {
        let (kind, body): (&[u8], Option<&[u8]>) = match self {
            Self::Step1(bytes) => (&[0, 0], Some(bytes)),
            Self::Step2(bytes) => (&[0, 1], Some(bytes)),
            Self::Update(bytes) => (&[0, 2], Some(bytes)),
            Self::Awareness(bytes) => (&[1], Some(bytes)),
            Self::QueryAwareness => (&[3], None),
            Self::Token(token) => (&[2, 0], Some(token.as_bytes())),
            Self::Denied(reason) if name.is_none() => (&[2, 0], Some(reason.as_bytes())),
            Self::Denied(reason) => (&[2, 1], Some(reason.as_bytes())),
            Self::Authenticated { is_read_only: true } => (&[2, 2], Some(b"readonly")),
            Self::Authenticated { is_read_only: false } => (&[2, 2], Some(b"read-write")),
            Self::Stateless(payload) => (&[5], Some(payload.as_bytes())),
            Self::Close(reason) => (&[7], Some(reason.as_bytes())),
            Self::Status(true) => (&[8, 1], None),
            Self::Status(false) => (&[8, 0], None),
            Self::Unknown => (&[], None),
        };
        let mut out =
            Vec::with_capacity(name.map_or(0, str::len) + body.map_or(0, <[u8]>::len) + 12);
        name.into_iter().for_each(|name| put_bytes(&mut out, name.as_bytes()));
        out.extend_from_slice(kind);
        body.into_iter().for_each(|body| put_bytes(&mut out, body));
        out
    }
}

pub fn read_awareness(update: &[u8]) -> Result<Vec<Awareness>, Malformed> {
    let mut input = Input(update);
    let count = input.number()?;
    let entry = |_| {
        Ok(Awareness {
            client: input.number()?,
            clock: input.number()?,
            state: input.text()?.to_owned(),
        })
    };
    (0..count).map(entry).collect()
}

pub fn write_awareness<'a>(entries: impl ExactSizeIterator<Item = &'a Awareness>) -> Vec<u8> {
    let mut out = Vec::new();
    put_number(&mut out, entries.len() as u64);
    for Awareness { client, clock, state } in entries {
        put_number(&mut out, *client);
        put_number(&mut out, *clock);
        put_bytes(&mut out, state.as_bytes());
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_read_back_and_no_part_of_one_panics() {
        let entries = [Awareness { client: 1 << 52, clock: 300, state: "{}".into() }];
        let (awareness, long) = (write_awareness(entries.iter()), [7; 200]);
        assert_eq!(read_awareness(&awareness).unwrap(), entries);
        for message in [
            Message::Update(&long),
            Message::Awareness(&awareness),
            Message::Denied("é"),
            Message::Status(true),
        ] {
            let frame = message.frame(Some("a.md"));
            assert_eq!(Message::read_named(&frame).unwrap(), ("a.md", message));
            assert!((0..frame.len()).all(|end| Message::read_named(&frame[..end]).is_err()));
        }
    }
}
