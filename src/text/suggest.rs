//! The likely spelling of a near miss.

/// The candidate that is nearest to `word`, if it is near enough to be what was meant. Case counts for nothing.
pub fn suggest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST: usize = 100;
    if word.len() > LONGEST {
        return None;
    }
    let (lower, most) = (word.to_ascii_lowercase(), (word.len() / 3).clamp(1, 3));
    let candidates = candidates.into_iter().filter(|candidate| candidate.len().abs_diff(word.len()) <= most);
    let distances =
        candidates.map(|candidate| (strsim::osa_distance(&lower, &candidate.to_ascii_lowercase()), candidate));
    distances
        .filter(|&(distance, _)| distance <= most)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, nearest)| nearest)
}
