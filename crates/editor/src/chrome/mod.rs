//! What surrounds the panels: menus, bars and dialogs.

mod bars;
mod browser;
mod dialogs;
mod help;
mod menus;

pub(crate) use self::{
    bars::{drop_hint, problem_bar, status_bar},
    dialogs::{Dialog, Wanted, dialog},
    menus::{camera_menu, menu_bar},
};
