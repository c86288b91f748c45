use docmuster_document::input::{Field, Table};
use docmuster_document::names::{Named, named};
use serde::{Deserialize, Serialize, Serializer};

named! {
    pub enum Role {
        Writer = "writer",
        /// Cannot edit.
        Reviewer = "reviewer",
        /// A writer who is asked to arrange.
        Organizer = "organizer",
    }
}

named! {
    pub enum Character {
        Cat = "cat",
        Fox = "fox",
        Owl = "owl",
        Robot = "robot",
    }
}

named! {
    pub enum Personality {
        Curious = "curious",
        Careful = "careful",
        Creative = "creative",
        Concise = "concise",
    }
}

/// Who a bot is to the others on a document.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Profile {
    pub id: String,
    pub name: String,
    pub role: Role,
    pub character: Character,
    pub personality: Personality,
    pub color: String,
    /// Nobody chose the personality: it follows from the id, and is only for people to see.
    /// Requests and recordings do not have this; see [`Profile::serialize_whole`].
    #[serde(default, skip_serializing)]
    #[cfg_attr(feature = "typescript", ts(skip))]
    pub has_default_personality: bool,
}

impl Role {
    pub fn may_edit(self) -> bool {
        self != Self::Reviewer
    }
}

impl Character {
    fn color(self) -> &'static str {
        match self {
            Self::Cat => "#d6457a",
            Self::Fox => "#d05626",
            Self::Owl => "#7a5cd0",
            Self::Robot => "#1f9d7a",
        }
    }
}

impl Profile {
    /// A writer whose looks follow from its id, and so are the same in every run.
    pub fn new(id: &str) -> Self {
        let seed = id.bytes().fold(0_usize, |seed, byte| (seed * 31 + usize::from(byte)) % 65_521);
        let character = Character::ALL[seed % Character::ALL.len()];
        Self {
            id: id.to_owned(),
            name: id.to_owned(),
            role: Role::Writer,
            character,
            personality: Personality::ALL[seed / Character::ALL.len() % Personality::ALL.len()],
            color: character.color().to_owned(),
            has_default_personality: true,
        }
    }

    /// Mori, Nuri, Bori and Tobi, whom every workspace has.
    pub fn built_in() -> [Self; 4] {
        [
            ("Mori", Role::Writer, Character::Fox, Personality::Curious),
            ("Nuri", Role::Reviewer, Character::Owl, Personality::Careful),
            ("Bori", Role::Writer, Character::Cat, Personality::Creative),
            ("Tobi", Role::Organizer, Character::Robot, Personality::Concise),
        ]
        .map(|(name, role, character, personality)| {
            let (id, color) = (name.to_lowercase(), character.color().to_owned());
            let name = name.to_owned();
            Self { id, name, role, character, personality, color, has_default_personality: false }
        })
    }

    /// None if the name is only the id.
    pub fn stated_name(&self) -> Option<&str> {
        (self.name != self.id).then_some(&self.name)
    }

    pub fn stated_personality(&self) -> Option<Personality> {
        (!self.has_default_personality).then_some(self.personality)
    }

    /// For storing: the usual keys, and one more if the personality was not stated.
    pub fn serialize_whole<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut keys = serde_json::json!(self);
        if self.has_default_personality {
            keys["has_default_personality"] = true.into();
        }
        keys.serialize(serializer)
    }

    /// Takes over each key that the table has, the id apart.
    pub fn read_keys(&mut self, table: &mut Table<'_>) {
        if let Some(name) = table.get("name").and_then(Field::filled) {
            name.clone_into(&mut self.name);
        }
        self.role = table.get("role").and_then(Field::choice).unwrap_or(self.role);
        if let Some(character) = table.get("character").and_then(Field::choice::<Character>) {
            if self.color == self.character.color() {
                character.color().clone_into(&mut self.color);
            }
            self.character = character;
        }
        if let Some(personality) = table.get("personality").and_then(Field::choice) {
            self.personality = personality;
            self.has_default_personality = false;
        }
        if let Some(color) = table.get("color").and_then(read_color) {
            color.clone_into(&mut self.color);
        }
    }
}

fn read_color(field: Field<'_>) -> Option<&str> {
    let color = field.text()?;
    match color.strip_prefix('#') {
        Some(digits) if digits.len() == 6 && digits.bytes().all(|b| b.is_ascii_hexdigit()) => {
            Some(color)
        }
        _ => field.reject(
            format!("`{color}` is not a colour"),
            "write six hex digits, as in \"#d05626\"",
        ),
    }
}

named! {
    /// What a bot shows of itself to the people in a document.
    pub enum WorkState {
        Curious = "curious",
        Focused = "focused",
        Thinking = "thinking",
        Editing = "editing",
        Happy = "happy",
        Concerned = "concerned",
        Surprised = "surprised",
        Gone = "gone",
    }
}
