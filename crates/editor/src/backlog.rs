//! Input that arrives faster than frames are drawn.
//!
//! What a key does depends on where the pointer is, what has the focus and whether a gesture is
//! going on, and a frame learns those only as it ends. So a key that follows a change of them waits
//! for the next frame.

use egui::{Event, Key};

/// With more presses than this waiting, as from a key held down, catching up matters more.
const MOST_WAITING: usize = 8;

#[derive(Default)]
pub(crate) struct Backlog(Vec<Event>);

impl Backlog {
    /// Leaves in `events` those that are for this frame, and says whether any are waiting.
    pub(crate) fn pace(&mut self, events: &mut Vec<Event>) -> bool {
        events.splice(..0, self.0.drain(..));
        let is_press = |event: &Event| matches!(event, Event::Key { pressed: true, .. });
        let is_turn = |event: &Event| {
            matches!(
                event,
                Event::PointerMoved(_)
                    | Event::PointerButton { .. }
                    | Event::Key { key: Key::Enter | Key::Escape, pressed: true, .. }
            )
        };
        let after_turn = events.iter().position(is_turn).map_or(events.len(), |turn| turn + 1);
        let presses =
            Vec::from_iter((after_turn..events.len()).filter(|&at| is_press(&events[at])));
        if (1..=MOST_WAITING).contains(&presses.len()) {
            self.0 = events.split_off(presses[0]);
        }
        !self.0.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frames(keys: &[Key]) -> Vec<usize> {
        let press = |&key: &Key| Event::Key {
            key,
            physical_key: None,
            pressed: true,
            repeat: false,
            modifiers: Default::default(),
        };
        let (all, mut backlog) = (Vec::from_iter(keys.iter().map(press)), Backlog::default());
        let mut frames = vec![all.clone()];
        while backlog.pace(frames.last_mut().unwrap()) {
            frames.push(Vec::new());
        }
        assert_eq!(frames.concat(), all);
        frames.iter().map(Vec::len).collect()
    }

    #[test]
    fn a_key_after_enter_gets_the_next_frame_unless_many_are_waiting() {
        assert_eq!(frames(&[Key::Y, Key::Num2, Key::Enter]), [3]);
        assert_eq!(frames(&[Key::Num2, Key::Enter, Key::I, Key::Escape, Key::G]), [2, 2, 1]);
        assert_eq!(frames(&[Key::Enter; 20]), [20]);
    }
}
