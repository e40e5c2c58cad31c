//! The page for posing by IK, for joint limits, and for constraints.

use egui::Ui;
use inbetween_core::{
    Constraint, Document, NodeId, Property, Rule,
    edit::{Addition, ConstraintSettings, Edit},
    ik::{Chain, Limits},
};

use super::inputs::{self, Unit, chain_label, chains, choice, flag, numbers};
use crate::{
    actions::RULES,
    commands::Command,
    panels::inspector::field,
    session::{Action, Bar, Session},
    widgets::section,
    workspace::Workspace,
};

const ANY: [f32; 2] = [-1e6, 1e6];
const TIMES: [f32; 2] = [0.0, 1e5];

pub(super) fn show(ui: &mut Ui, workspace: &mut Workspace) {
    let Some(session) = &mut workspace.session else { return };
    let document = session.document();
    let clip = session.clip().map(|(index, _)| (index, &document.clips[index]));
    let constraints = clip.map_or(&[][..], |(_, clip)| &clip.constraints);
    let picked = constraints.iter().find(|it| session.bar == Some(Bar::Constraint(it.id)));
    if picked.is_none() {
        posing(ui, workspace);
    }
    section(ui, "Constraints");
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = egui::vec2(3.0, 3.0);
        RULES.into_iter().for_each(|command| command.button(ui, workspace));
    });
    let Some(session) = &mut workspace.session else { return };
    if constraints.is_empty() {
        ui.weak("Select a node, and with Shift any target. Set the range with [ and ] first to say when it holds.");
    }
    let row = |it: &Constraint| {
        (
            Bar::Constraint(it.id),
            format!("{} {}: {}", it.id, it.rule.label(), document.node_label(it.node)),
            it.muted,
        )
    };
    inputs::bars(ui, session, constraints.iter().map(row));
    if let Some(((clip, _), own)) = clip.zip(picked) {
        constraint(ui, session, &document, clip, own);
    } else if !constraints.is_empty() {
        Command::BakeLayers.button(ui, workspace);
    }
}

fn posing(ui: &mut Ui, workspace: &mut Workspace) {
    section(ui, "Pose by dragging");
    ui.horizontal(|ui| {
        Command::ReachTool.checkbox(ui, workspace);
        Command::Pin.button(ui, workspace);
    });
    let Some(session) = &mut workspace.session else { return };
    let posing = &mut session.posing;
    let options = || [None].into_iter().chain(chains().map(Some)).collect();
    let label = |chain: Option<Chain>| chain.map_or("What suits it".into(), chain_label);
    posing.chain =
        choice(ui, ("Moves", "Which joints follow what is dragged"), posing.chain, options, label)
            .unwrap_or(posing.chain);
    let names = ("Feet stay where they are", "Pin them, but for the one that is dragged");
    posing.pins_feet = flag(ui, names, posing.pins_feet).unwrap_or(posing.pins_feet);
    if let Some(node) =
        session.focus.selected.filter(|&it| session.stage.document().nodes[it].parent.is_some())
    {
        limits(ui, session, node);
    }
}

fn limits(ui: &mut Ui, session: &mut Session, node: NodeId) {
    let document = session.document();
    let old = document.nodes[node].limits.as_deref().copied();
    let names = (
        "Limit how far this joint turns",
        "Without limits, knees and elbows are hinges and other joints are free",
    );
    let usual =
        Limits { min: [-std::f32::consts::FRAC_PI_2; 3], max: [std::f32::consts::FRAC_PI_2; 3] };
    let mut new = flag(ui, names, old.is_some()).map_or(old, |on| on.then_some(usual));
    for (axis, name) in ["About X", "About Y", "About Z"].into_iter().enumerate() {
        let Some(Limits { min, max }) = &mut new else { break };
        let help = "The least and the most, from the rest pose, about its own axis";
        if let Some([least, most]) = numbers(
            ui,
            (name, help),
            [min[axis], max[axis]],
            Unit::DEGREES,
            [-Limits::MOST, Limits::MOST],
        ) {
            (min[axis], max[axis]) = (least.min(max[axis]), most.max(min[axis]));
        }
    }
    if new != old {
        session.preview(Action::new(
            "Change Limits",
            [Edit::SetLimits { node: node.into(), limits: new }],
        ));
    }
}

fn constraint(
    ui: &mut Ui,
    session: &mut Session,
    document: &Document,
    clip: usize,
    own: &Constraint,
) {
    let (frames, scene) = (Unit::frames(session.playback.rate()), (document, session.scene));
    let (now, mut new) =
        (session.playback.rate().key_time(session.playback.frame()), ConstraintSettings::default());
    let (id, is_placed) = (own.id, matches!(own.rule, Rule::Plant | Rule::Reach | Rule::Follow));
    ui.add_space(4.0);
    if let Some([from, to]) = own.during {
        let span = numbers(
            ui,
            ("Frames", "The first and the last on which it holds"),
            [from, to],
            frames,
            TIMES,
        );
        new.during = span.map(|[first, last]| {
            Some(if first == from { [first.min(last), last] } else { [first, last.max(first)] })
        });
        new.ease = numbers(
            ui,
            ("Ease", "The frames before and after, over which it takes hold and lets go"),
            [own.ease],
            frames,
            TIMES,
        )
        .map(|[it]| it);
    }
    field(ui, session, Property::Influence(id));
    let (target, none) = match own.rule {
        Rule::AboveGround => (("Ground", "A mesh, or a node whose +Y is up"), "The floor"),
        _ => (("Target", "What its position is relative to"), "The world"),
    };
    new.target =
        inputs::node(ui, target, scene, (own.node, own.target), none).map(|it| it.map(Into::into));
    new.time = new.target.as_ref().filter(|_| own.envelope(now) > 0.0).map(|_| now);
    new.position = if own.rule == Rule::AboveGround {
        numbers(
            ui,
            ("Height (m)", "The least that the node is above the ground"),
            [own.position[1]],
            Unit::METRES,
            ANY,
        )
        .map(|[it]| [0.0, it, 0.0])
    } else {
        numbers(
            ui,
            ("Position (m)", "Relative to the target. Its diamond can be dragged too"),
            own.position,
            Unit::METRES,
            ANY,
        )
    };
    let options = || {
        chains()
            .filter(|it| own.rule != Rule::LookAt || !matches!(it, Chain::Limb | Chain::Body))
            .collect()
    };
    new.chain = choice(ui, ("Moves", "Which joints turn for it"), own.chain, options, chain_label);
    if is_placed && own.chain == Chain::Limb {
        let names = ("Pole", "What the knee or the elbow points at");
        new.pole = inputs::node(ui, names, scene, (own.node, own.pole), "As it is posed")
            .map(|it| it.map(Into::into));
    }
    ui.horizontal_wrapped(|ui| {
        let always = flag(ui, ("Always", "Hold for the whole clip"), own.during.is_none());
        new.during = always.map(|always| (!always).then_some([now, now + 0.5])).or(new.during);
        if is_placed
            && let Some(on) = flag(
                ui,
                ("Turn too", "Hold its rotation as well as its position"),
                own.rotation.is_some(),
            )
        {
            let worlds = &session.stage.pose().worlds;
            let relative =
                inbetween_core::Transform::nearest(own.frame(worlds).inverse() * worlds[own.node]);
            new.rotation = Some(on.then_some(relative.rotation.to_array()));
        }
        new.muted = flag(ui, ("Mute", "Keep it, but let it do nothing"), own.muted);
    });
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = egui::vec2(3.0, 3.0);
        let tip = "Take its position from where the node would be on this frame without it";
        if is_placed && ui.button("From This Frame").on_hover_text(tip).clicked() {
            (new.time, new.flat) = (Some(now), (own.rule == Rule::Plant).then_some(false));
        }
        if own.rule == Rule::Plant
            && ui.button("Flat").on_hover_text("Put it flat on the ground").clicked()
        {
            new.flat = Some(true);
        }
        let can_aim = matches!(own.rule, Rule::Reach | Rule::LookAt) && own.target.is_none();
        if can_aim
            && ui
                .button("Make a Target")
                .on_hover_text("A node at its point, which can be keyed")
                .clicked()
        {
            make_target(session, document, clip, own);
        }
        if ui.button("Delete").clicked() {
            session.delete_bar(Bar::Constraint(id));
        }
        if ui.button("Done").clicked() {
            session.bar = None;
        }
    });
    if new != ConstraintSettings::default() {
        session.preview(Action::new(
            "Change Constraint",
            [Edit::SetConstraint { clip: clip.into(), id, settings: new }],
        ));
    }
}

fn make_target(session: &mut Session, document: &Document, clip: usize, own: &Constraint) {
    let name = Some(format!("{} target", document.node_label(own.node)));
    let settings = ConstraintSettings {
        target: Some(Some(document.nodes.len().into())),
        ..Default::default()
    };
    let edits = [
        Edit::Add {
            kind: Addition::Empty,
            name,
            parent: None,
            position: Some(own.position),
            scene: Some(session.scene.into()),
        },
        Edit::SetConstraint { clip: clip.into(), id: own.id, settings },
    ];
    session.perform(Action::new("Make a Target", edits));
}
