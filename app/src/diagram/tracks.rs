//! Parallel tracks for horizontal runs of wire.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use egui::emath::Rangef;

/// A track for each span, counted from 0, such that spans on one track keep apart.
pub fn assign(spans: &[Rangef]) -> Vec<usize> {
    const CLEARANCE: f32 = 12.0;
    let mut order: Vec<_> = (0..spans.len()).collect();
    order.sort_by(|&a, &b| spans[a].min.total_cmp(&spans[b].min));
    let mut tracks = vec![0; spans.len()];
    let (mut busy, mut free) = (BinaryHeap::new(), BinaryHeap::new());
    for index in order {
        while let Some(&Reverse((end, track))) = busy.peek()
            && end < spans[index].min as i64
        {
            busy.pop();
            free.push(Reverse(track));
        }
        tracks[index] = free.pop().map_or(busy.len(), |Reverse(track)| track);
        busy.push(Reverse(((spans[index].max + CLEARANCE) as i64, tracks[index])));
    }
    tracks
}
