//! Encodes a Y.Doc with the keys of its values in order, so that one state always has one spelling.

use std::collections::BTreeMap;

use yrs::encoding::write::Write;
use yrs::updates::encoder::{Encoder, EncoderV1};
use yrs::{Any, ClientID, ID};

use super::values::from_any;

/// The tags that lib0 gives these two kinds of value.
const ARRAY: u8 = 117;
const MAP: u8 = 118;

pub(super) struct SortingEncoder(pub EncoderV1);

macro_rules! forward {
    ($($name:ident($($argument:ident: $type:ty)?);)*) => {
        $(fn $name(&mut self $(, $argument: $type)?) {
            self.0.$name($($argument)?);
        })*
    };
}

impl Write for SortingEncoder {
    forward! {
        write_all(bytes: &[u8]);
        write_u8(value: u8);
    }
}

impl Encoder for SortingEncoder {
    forward! {
        reset_ds_cur_val();
        write_ds_clock(clock: u32);
        write_ds_len(len: u32);
        write_left_id(id: &ID);
        write_right_id(id: &ID);
        write_client(client: ClientID);
        write_info(info: u8);
        write_parent_info(is_y_key: bool);
        write_type_ref(info: u8);
        write_len(len: u32);
        write_key(key: &str);
    }

    fn to_vec(self) -> Vec<u8> {
        self.0.to_vec()
    }

    fn write_any(&mut self, any: &Any) {
        match any {
            Any::Array(items) => {
                self.write_u8(ARRAY);
                self.write_var(items.len());
                items.iter().for_each(|item| self.write_any(item));
            }
            Any::Map(fields) => {
                self.write_u8(MAP);
                self.write_var(fields.len());
                for (key, value) in fields.iter().collect::<BTreeMap<_, _>>() {
                    self.write_string(key);
                    self.write_any(value);
                }
            }
            other => self.0.write_any(other),
        }
    }

    fn write_json(&mut self, any: &Any) {
        self.write_string(&from_any(any).to_string());
    }
}
