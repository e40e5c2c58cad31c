//! What a drag and a keyboard transform share: typed amounts, axis keys, confirming and cancelling.

use egui::{Event, Key, Pos2, Ui};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Progress {
    Going,
    Confirmed,
    Cancelled,
}

pub(crate) struct Modal {
    /// Where the pointer was when it began. A key may begin it with the pointer nowhere.
    origin: Option<Pos2>,
    pub(crate) pointer: Option<Pos2>,
    /// Whether it lasts as long as a button is held, rather than until a click.
    pub(crate) is_drag: bool,
    /// Whether a button has gone down since it began. The click on a menu that began it has not.
    is_armed: bool,
    pub(crate) typed: String,
    /// The axis whose key was pressed last. Pressing it again frees it.
    pub(crate) axis: Option<usize>,
}

impl Modal {
    pub(crate) fn new(origin: Option<Pos2>, is_drag: bool) -> Self {
        Self {
            origin,
            pointer: origin,
            is_drag,
            is_armed: is_drag,
            typed: String::new(),
            axis: None,
        }
    }

    /// From where, and to where, the pointer has gone.
    pub(crate) fn travel(&self) -> [Pos2; 2] {
        [self.origin, self.pointer].map(Option::unwrap_or_default)
    }

    pub(crate) fn amount(&self) -> Option<f32> {
        self.typed.parse().ok().filter(|amount: &f32| amount.is_finite())
    }

    pub(crate) fn update(&mut self, ui: &Ui) -> Progress {
        ui.input(|input| {
            self.pointer = input.pointer.latest_pos().or(self.pointer);
            self.origin = self.origin.or(self.pointer);
            let mut progress = Progress::Going;
            for event in &input.events {
                match event {
                    Event::Text(text) => {
                        let digits =
                            text.chars().map(|letter| if letter == ',' { '.' } else { letter });
                        self.typed
                            .extend(digits.filter(|letter| {
                                letter.is_ascii_digit() || ".-".contains(*letter)
                            }));
                    }
                    Event::Key { key, pressed: true, .. } => match key {
                        Key::Backspace => drop(self.typed.pop()),
                        Key::Enter => progress = Progress::Confirmed,
                        Key::Escape => progress = Progress::Cancelled,
                        _ => {
                            if let Some(axis) =
                                [Key::X, Key::Y, Key::Z].iter().position(|axis| axis == key)
                            {
                                self.axis = Some(axis).filter(|_| self.axis != Some(axis));
                            }
                        }
                    },
                    _ => {}
                }
            }
            self.is_armed |= input.pointer.any_pressed();
            match progress {
                Progress::Going if !self.is_armed => Progress::Going,
                Progress::Going if input.pointer.secondary_released() => Progress::Cancelled,
                Progress::Going
                    if input.pointer.primary_released()
                        || (self.is_drag && !input.pointer.primary_down()) =>
                {
                    Progress::Confirmed
                }
                progress => progress,
            }
        })
    }

    /// Takes every click while it lasts, so that the one that ends it does nothing else.
    pub(crate) fn shield(&self, ui: &Ui) {
        if !self.is_drag {
            let screen = ui.ctx().content_rect();
            egui::Area::new(egui::Id::unique("shield"))
                .order(egui::Order::Foreground)
                .fixed_pos(screen.min)
                .show(ui.ctx(), |ui| {
                    ui.allocate_rect(screen, egui::Sense::CLICK | egui::Sense::DRAG);
                });
        }
    }

    /// Says beside the pointer, or at the top of `area`, what it has come to.
    pub(crate) fn caption(&self, ui: &Ui, area: egui::Rect, text: &str) {
        let typed = if self.typed.is_empty() {
            String::new()
        } else {
            format!("    typed: {}", self.typed)
        };
        let painter = ui.painter_at(area);
        let galley = painter.layout_no_wrap(
            format!("{text}{typed}"),
            crate::theme::BODY,
            crate::theme::BRIGHT,
        );
        let rect = egui::Align2::CENTER_TOP
            .anchor_size(area.center_top() + egui::vec2(0.0, 8.0), galley.size());
        painter.rect_filled(rect.expand2(egui::vec2(8.0, 4.0)), 5.0, crate::theme::ACTIVE);
        painter.galley(rect.min, galley, crate::theme::BRIGHT);
    }
}
