//! A node's role in the simulations, with the settings and links that have any effect.

use egui::{CollapsingHeader, Label, RichText, Ui};
use inbetween_core::{
    Actor, Link, NodeId, Origin, Property, Role, Setting, Solid,
    edit::{Edit, Ref, Substance, Value},
};

use super::fields::{BUTTON, field};
use crate::{
    session::{Action, Session},
    theme,
    widgets::{capitalised, chooser, explained, is_sought, section},
};

pub(super) fn show(ui: &mut Ui, session: &mut Session, node: NodeId) {
    let actor = session.stage.pose().actors[node].clone();
    section(ui, "Simulation");
    role(ui, session, node, actor.as_ref().map(|actor| actor.role()));
    let Some(actor) = actor else { return };
    if actor.role().is_matter() {
        substance(ui, session, node, &actor);
    }
    let groups =
        Vec::from_iter(actor.role().settings().chunk_by(|a, b| a.entry().group == b.entry().group));
    for (index, group) in groups.iter().enumerate() {
        let mut rows = |ui: &mut Ui| {
            for &setting in group.iter().filter(|setting| setting.matters(&actor)) {
                field(ui, session, Property::Setting(node, setting));
                for &link in links_after(setting).iter().filter(|link| link.matters(&actor)) {
                    pick_link(ui, session, node, &actor, link);
                }
            }
        };
        if groups.len() == 1 {
            rows(ui);
        } else if group.iter().any(|setting| setting.matters(&actor)) {
            let title = group[0].entry().group;
            let sought = is_sought(ui, title);
            let header = CollapsingHeader::new(title).id_salt((actor.role(), title));
            let header = header.default_open(index == 0).open(sought.then_some(true));
            let shown = header.show_unindented(ui, rows);
            if sought {
                shown.header_response.scroll_to_me(Some(egui::Align::Min));
            }
        }
    }
    // Last, so that no row moves from under the pointer.
    for (_, notice) in session.simulation_notices().filter(|(about, _)| *about == node) {
        ui.add(Label::new(RichText::new(capitalised(notice)).color(theme::WARNING)).wrap());
    }
}

/// The links that a setting brings into play.
fn links_after(setting: Setting) -> &'static [Link] {
    match setting {
        Setting::Origin | Setting::Solid => &[Link::Source],
        Setting::Drawing => &[Link::Model, Link::Clip],
        Setting::Network | Setting::Joined => &[Link::Anchor],
        _ => &[],
    }
}

fn role(ui: &mut Ui, session: &mut Session, node: NodeId, current: Option<Role>) {
    let label = |role: Option<Role>| {
        role.map_or("None".into(), |role| capitalised(&role.name().replace('-', " ")))
    };
    let help = "Its part in the simulations. A mesh emits from its surface, or collides as it is";
    let chosen = explained(ui, "Role", help, |ui| {
        let roles = || [None].into_iter().chain(Role::ALL.map(Some)).collect();
        chooser(ui, "Role", ui.available_width() - BUTTON - 2.0, current, roles, label)
    });
    let Some(role) = chosen else { return };
    let mut action = Action::new("Change Role", [Edit::SetRole { node: node.into(), role }]);
    let from_mesh = match role {
        _ if session.is_joint[node] || !session.stage.document().has_meshes(node) => vec![],
        Some(Role::Emitter) => vec![
            (Setting::Origin, Origin::Surface.value()),
            (Setting::Speed, [0.0]),
            (Setting::Outward, [2.0]),
        ],
        Some(Role::Collider) => vec![(Setting::Solid, Solid::Mesh.value())],
        _ => vec![],
    };
    action.edits.extend(from_mesh.into_iter().map(|(setting, value)| set(node, setting, value)));
    if role.is_some_and(Role::moves) {
        action.edits.extend(session.time_to_simulate());
    }
    session.perform(action);
}

fn substance(ui: &mut Ui, session: &mut Session, node: NodeId, actor: &Actor) {
    let kin = || Substance::ALL.iter().copied().filter(|it| it.actor().role() == actor.role());
    let label = |it: Option<Substance>| it.map_or("Settings of its own", Substance::label).into();
    let chosen = explained(
        ui,
        "Made of",
        "Choosing one replaces the settings that belong to the material",
        |ui| {
            let (current, width) = (kin().find(|it| it.describes(actor)), ui.available_width());
            chooser(
                ui,
                "Made of",
                width - BUTTON - 2.0,
                current,
                || kin().map(Some).collect(),
                label,
            )
        },
    );
    if let Some(Some(substance)) = chosen {
        session.make_of(substance, vec![node]);
    }
}

fn set(node: NodeId, setting: Setting, value: [f32; 1]) -> Edit {
    Edit::SetValue {
        address: Property::Setting(node, setting).into(),
        value: Value::Numbers(value.into()),
    }
}

fn pick_link(ui: &mut Ui, session: &mut Session, node: NodeId, actor: &Actor, link: Link) {
    let (document, name) = (session.document(), capitalised(link.name()));
    let follows =
        link == Link::Source && actor.role() == Role::Emitter && actor.origin().follows_particles();
    let suits = |&other: &NodeId| {
        let emits =
            document.nodes[other].actor.as_ref().is_some_and(|it| it.role() == Role::Emitter);
        (if follows { emits } else { link == Link::Anchor || document.has_meshes(other) })
            && document.check_link(node, link, other).is_ok()
    };
    let targets = || {
        let all = match link {
            Link::Clip => Vec::from_iter(0..document.clips.len()),
            _ => document.scene_nodes(session.scene).filter(suits).collect(),
        };
        [None].into_iter().chain(all.into_iter().map(Some)).collect()
    };
    let label = |target: Option<usize>| match (target, link) {
        (Some(clip), Link::Clip) => document.clip_label(clip),
        (Some(other), _) => document.node_label(other),
        (None, Link::Source) if !follows => "Its own mesh".into(),
        (None, _) => "None".into(),
    };
    let chosen = explained(ui, &name, link.help(), |ui| {
        chooser(ui, &name, ui.available_width() - BUTTON - 2.0, actor.link(link), targets, label)
    });
    if let Some(target) = chosen {
        let [source, model, clip, anchor] =
            Link::ALL.map(|it| (it == link).then_some(target.map(Ref::from)));
        let mut action = Action::new(
            format!("Change {name}"),
            [Edit::SetLinks { node: node.into(), source, model, clip, anchor }],
        );
        if follows && target.is_some() && actor.whole(Setting::Burst) == 0 {
            action.edits.push(set(node, Setting::Burst, [5.0]));
        }
        session.perform(action);
    }
}
