//! Matches a rule's name against an entity's.

/// If the pattern's parts between dots fit as many parts of the name in a row, gives the index of the last part that they
/// can end on.
pub(super) fn match_end(pattern: &str, name: &str) -> Option<usize> {
    let length = pattern.split('.').count();
    let fits_from = |start: &usize| {
        let mut pairs = pattern.split('.').zip(name.split('.').skip(*start));
        pairs.all(|(pattern, part)| fits(pattern, part))
    };
    let last_start = name.split('.').count().checked_sub(length)?;
    (0..=last_start).rev().find(fits_from).map(|start| start + length - 1)
}

/// Whether a text fits a pattern in which `*` stands for any letters, in either case.
fn fits(pattern: &str, text: &str) -> bool {
    let (mut pieces, text) = (pattern.split('*').map(str::as_bytes), text.as_bytes());
    let (first, last) = (pieces.next().unwrap_or_default(), pieces.next_back());
    let Some(last) = last else { return text.eq_ignore_ascii_case(first) };
    let Some(end) = text.len().checked_sub(last.len()).filter(|&end| end >= first.len()) else {
        return false;
    };
    // Each piece between two stars is taken as early as it can be, which leaves the most room for the rest.
    let mut middle = &text[first.len()..end];
    let mut take = |piece: &[u8]| {
        let found = middle.windows(piece.len()).position(|window| window.eq_ignore_ascii_case(piece));
        found.inspect(|start| middle = &middle[start + piece.len()..]).is_some()
    };
    text[..first.len()].eq_ignore_ascii_case(first)
        && text[end..].eq_ignore_ascii_case(last)
        && pieces.all(|piece| piece.is_empty() || take(piece))
}
