//! Counts the cells that tables leave out, before the parser makes them all.
//!
//! Its own bound is for each table, so a small file of many wide ones would take gigabytes.

pub(super) const MOST_PADDING: usize = 250_000;

/// It may take code for a table, but misses no table. `text` has only line feeds.
pub(super) fn is_too_padded(text: &str) -> bool {
    let count = |byte, text: &str| memchr::memchr_iter(byte, text.as_bytes()).count();
    let pipes = count(b'|', text);
    if pipes == 0 || (pipes + 1).saturating_mul(count(b'\n', text)) <= MOST_PADDING {
        return false;
    }
    let (mut columns, mut padding) = (0, 0);
    for line in text.split('\n') {
        let row = line.trim_start_matches([' ', '\t', '>']);
        let is_sign = |byte: u8| matches!(byte, b'|' | b'-' | b':' | b' ' | b'\t' | 0x0b | 0x0c);
        if row.is_empty() {
            columns = 0;
        } else if row.bytes().all(is_sign) {
            columns = columns.max(row.split('|').filter(|cell| cell.contains('-')).count());
        }
        if columns > 0 {
            padding += columns.saturating_sub(count(b'|', row) + 1);
        }
    }
    padding > MOST_PADDING
}
