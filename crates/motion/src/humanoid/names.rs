//! What the name of a joint hints at. Names only ever tip the balance, since rigs disagree: a
//! "shoulder" is a clavicle in one and an upper arm in the next, and a "leg" a thigh or a shin.

use super::Paired;

/// The first that fits wins, so "LeftHandThumb1" is a thumb.
const WORDS: [(Paired, &[&str]); 13] = [
    (Paired::Thumb, &["thumb"]),
    (Paired::Index, &["index"]),
    (Paired::Middle, &["middle", "mid1", "mid2", "mid3"]),
    (Paired::Ring, &["ring"]),
    (Paired::Little, &["little", "pinky", "pinkie"]),
    (Paired::Toe, &["toe", "ball"]),
    (Paired::Ankle, &["ankle", "foot", "talus"]),
    (Paired::Knee, &["knee", "shin", "calf", "tibia", "lowerleg", "lowleg"]),
    (Paired::Hip, &["thigh", "femur", "upleg", "upperleg"]),
    (Paired::Wrist, &["wrist", "hand"]),
    (Paired::Elbow, &["elbow", "forearm", "lowerarm", "lowarm", "radius", "ulna"]),
    (Paired::Shoulder, &["upperarm", "uparm", "humerus", "shldr"]),
    (Paired::Clavicle, &["clavicle", "collar"]),
];

/// A name in lower case, without its namespace or punctuation.
pub(super) struct Name(String);

impl Name {
    pub(super) fn new(name: &str) -> Self {
        let own = name.rsplit([':', '|']).next().unwrap_or(name);
        Self(own.to_lowercase().replace(|it: char| !it.is_alphanumeric(), ""))
    }

    pub(super) fn has(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.0.contains(word))
    }

    pub(super) fn joint(&self) -> Option<Paired> {
        WORDS.iter().find(|(_, words)| self.has(words)).map(|&(joint, _)| joint)
    }

    pub(super) fn is_of_leg(&self) -> bool {
        self.has(&["leg"]) || self.joint().is_some_and(|joint| joint <= Paired::Toe)
    }

    pub(super) fn is_of_arm(&self) -> bool {
        self.has(&["arm"]) || self.joint().is_some_and(|joint| Paired::ARM.contains(&joint))
    }

    pub(super) fn is_twist(&self) -> bool {
        self.has(&["twist", "roll"])
    }

    /// Whether this says left just where the other says right.
    pub(super) fn is_left_of(&self, other: &Self) -> bool {
        [("left", "right"), ("l", "r"), ("左", "右")].into_iter().any(|(left, right)| {
            self.0.match_indices(left).any(|(at, _)| {
                other.0.starts_with(&format!("{}{right}", &self.0[..at]))
                    && (at > 0 || other.0[right.len()..] == self.0[left.len()..])
            })
        })
    }
}

/// Whether it names a handle that an animator pulls, rather than a part of the body.
pub(super) fn is_control(name: &str) -> bool {
    let lower = name.to_lowercase();
    let mut words = lower.split(|it: char| !it.is_alphabetic());
    name.contains("IK") && name.contains(char::is_lowercase)
        || words.any(|word| ["ik", "pole", "poletarget", "control", "ctrl"].contains(&word))
}
