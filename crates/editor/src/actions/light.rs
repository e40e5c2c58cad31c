//! The commands of the radiosity view.

use inbetween_stage::Coloring;

use crate::{
    commands::Command::{self, *},
    dock::Pane,
    session::Aim,
    workspace::Workspace,
};

impl Workspace {
    pub(crate) fn is_lit(&self) -> bool {
        self.session.as_ref().is_some_and(|session| session.radiosity.on)
    }

    pub(super) fn run_on_light(&mut self, command: Command) {
        let Some(session) = &mut self.session else { return };
        let radiosity = &mut session.radiosity;
        let toggled = |aim: Aim| Some(aim).filter(|_| radiosity.aim != Some(aim));
        match command {
            Radiosity if radiosity.on => {
                (self.coloring, self.skinning) =
                    (Coloring::Materials, self.skinning.or(Some(Default::default())));
                // The panel comes forward only the first time, when it is news.
                self.wanted_pane = radiosity.progress.solution.is_none().then_some(Pane::Light);
            }
            Materials | Weights | JointColors | SideBySide => radiosity.on = false,
            PickPatches => radiosity.aim = toggled(Aim::Patch),
            PlaceMeter => radiosity.aim = toggled(Aim::Meter),
            Deselect => radiosity.aim = None,
            MeterExposure => {
                radiosity.meter_again();
                self.preferences.look.exposure = 0.0;
            }
            _ => {}
        }
        radiosity.aim = radiosity.aim.filter(|_| radiosity.on);
        radiosity.view.picked.take_if(|_| radiosity.aim != Some(Aim::Patch));
    }
}
