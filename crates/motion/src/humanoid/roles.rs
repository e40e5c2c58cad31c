//! The parts that joints play in a body.

use std::{collections::BTreeMap, fmt, str::FromStr};

use inbetween_core::NodeId;

/// Which joint plays each role. The spine, the neck and the fingers are the chains between and
/// below these.
pub type JointMap = BTreeMap<Role, NodeId>;

/// A joint that each side of a body has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Paired {
    Hip,
    Knee,
    Ankle,
    /// A foot that does not hang from its leg, as in rigs that were made for IK.
    Foot,
    Toe,
    Clavicle,
    Shoulder,
    Elbow,
    Wrist,
    Thumb,
    Index,
    Middle,
    Ring,
    Little,
}

impl Paired {
    pub(super) const LEG: [Self; 3] = [Self::Hip, Self::Knee, Self::Ankle];
    pub(super) const ARM: [Self; 3] = [Self::Shoulder, Self::Elbow, Self::Wrist];
    pub(crate) const FINGERS: [Self; 5] =
        [Self::Thumb, Self::Index, Self::Middle, Self::Ring, Self::Little];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Hips,
    Chest,
    Head,
    Left(Paired),
    Right(Paired),
}

impl Role {
    /// The trunk, and then the left and right of each pair, with the fingers last.
    pub fn all() -> impl Iterator<Item = Self> {
        let between = [Paired::Foot, Paired::Toe, Paired::Clavicle];
        let paired = Paired::LEG.into_iter().chain(between).chain(Paired::ARM);
        let sides = paired.chain(Paired::FINGERS).flat_map(|it| [Self::Left(it), Self::Right(it)]);
        [Self::Hips, Self::Chest, Self::Head].into_iter().chain(sides)
    }

    /// Side 0 is the left.
    pub(super) fn on(side: usize, joint: Paired) -> Self {
        if side == 0 { Self::Left(joint) } else { Self::Right(joint) }
    }

    pub fn is_finger(self) -> bool {
        matches!(self, Self::Left(joint) | Self::Right(joint) if joint >= Paired::Thumb)
    }
}

impl fmt::Display for Role {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let name = match self {
            Self::Left(joint) => format!("left-{joint:?}"),
            Self::Right(joint) => format!("right-{joint:?}"),
            trunk => format!("{trunk:?}"),
        };
        out.pad(&name.to_lowercase())
    }
}

impl FromStr for Role {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::all().find(|role| role.to_string() == name).ok_or_else(|| {
            let known: Vec<_> = Self::all().map(|role| role.to_string()).collect();
            format!("{name:?} is not a role. The roles are {}", known.join(", "))
        })
    }
}
