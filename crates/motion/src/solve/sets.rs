//! Telling from a marker's label where it is worn.

use super::landmarks::Place;

/// A laboratory's way of labelling markers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MarkerSet {
    pub name: &'static str,
    /// What the command line calls it.
    pub key: &'static str,
    /// Words of the form `LABEL,LABEL=Place`, without their sides. `#` stands for any number.
    labels: &'static str,
}

/// Labels that mean the same wherever they are used.
const COMMON: &str = "C7,CV7=C7 T10,T8,TV10,TV7=T10 CLAV,IJ,SJN,JUG=Notch STRN,PX,XP,SXS,XIPH=Xiphoid \
    STERNUM=Sternum SACR,VSAC,VSACRAL,SACRAL,SACRUM,S1,S2=Sacrum TOPHEAD,HEADTOP,ARIEL=Crown \
    ASI,ASIS,IAS=ASIS PSI,PSIS,IPS=PSIS FWT,WAISTFRONT=WaistFront BWT,WAISTBACK=WaistBack \
    ILIACCREST,ILCR,ICT,IC,MWT=Crest CLAV,CLAVICLE=Collar BAK,BAC,BACK,OFF,OFFSET,SCAP,SCAPULA=Scapula \
    FHD,FHEAD,HEADFRONT=Forehead BHD,BHEAD,HEADBACK=BackHead TEMPLE=Temple \
    SHO,SHOULDER,ACR,AC,ACROMIUM,ACROMION,SAE,SHOULDERTOP=Acromion UPA,BICEP,BICEPS=OuterArm \
    ELB,ELBOW,LEL,LELB,HLE,ELBOWLAT,ELBOWOUT=Elbow MEL,MELB,ELBM,IEL,HME,ELBOWMED=InnerElbow \
    FRM,FRA,FOREARM,FASUPERIOR=OuterForeArm WRI,WRIST=Wrist WRA,IWR,RSP,RADIUS,FARADIUS,WRISTIN=Radius \
    WRB,OWR,USP,ULNA,FAULNA,WRISTOUT=Ulna FIN,HM2,MCP2,MCP3=Knuckle GTR,GT,TRO,FTC=Trochanter \
    THI,THIGH=OuterThigh THAP,THAD=FrontThigh KNE,KNEE,KNEELAT,KNEELATERAL,LFC,FLE,LKN,KNEEOUT=Knee \
    KNM,KNI,MKN,MKNE,KNEEMED,KNEEMEDIAL,MFC,FME=InnerKnee HF,FAX=Fibula TT,TTC,TUB=Tuberosity \
    TIB,SHN,SHA,SHANK,SHIN=OuterShank TIAP,TIAD=FrontShank \
    ANK,ANKLE,ANKLELAT,ANKLELATERAL,LMAL,FAL,ANKLEOUT=Ankle \
    MED,ANM,MMA,MANK,MMAL,TAM,ANKLEMED,ANKLEMEDIAL=InnerAnkle HEE,HEEL,CAL,FCC=Heel \
    MT1,FM1,FMH,TOEIN=MT1 MT2,FM2,SMH,TOE=MT2 MT5,FM5,VMH,TOEOUT=MT5 TOETIP,HLX=Toe \
    PV#,PEL#,PELVIS#=Hips TA#,TRUNK#,TORSO#=Spine1 HEAD#,HD#=Head UA#,AR#,UPA#,UPPERARM#=Arm \
    FA#,FRM#,FOREARM#=ForeArm HAND,HAND#,MCP#,THM,THMB=Hand TH#,THI#,THIGH#=UpLeg \
    SH#,SK#,TB#,TIB#,SHANK#=Leg FT#,FOO,FOOT,FOOT#=Foot";

impl MarkerSet {
    pub const ALL: [Self; 4] = [
        Self {
            name: "Plug-in Gait",
            key: "plug-in-gait",
            labels: "ASI=ASIS PSI=PSIS SACR=Sacrum KNE=Knee TIB=OuterShank TOE=MT2 BAK=Scapula",
        },
        Self {
            name: "CMU",
            key: "cmu",
            labels: "FWT=WaistFront BWT=WaistBack KNE=Knee SHN=OuterShank TOE=Toe BAC=Scapula",
        },
        Self {
            name: "OpenSim gait",
            key: "opensim",
            labels: "ASIS=ASIS PSIS=PSIS VSACRAL=Sacrum KNEE=Knee HEEL=Heel TOE=Toe \
                THIGHUPPER,THIGHREAR=OuterThigh THIGHFRONT=FrontThigh SHANKUPPER,SHANKREAR=OuterShank \
                SHANKFRONT=FrontShank MIDFOOTSUP=Instep MIDFOOTLAT=OuterFoot TOEMED=MT1 TOELAT=MT5 \
                WRISTMED=Radius WRISTLAT=Ulna",
        },
        Self {
            name: "clusters",
            key: "clusters",
            labels: "PV#=Hips TA#=Spine1 AR#=Arm FA#=ForeArm TH#=UpLeg SK#=Leg FT#=Foot",
        },
    ];

    /// The set that is most like these labels.
    pub fn of(labels: &[String]) -> Self {
        let known =
            |set: &Self| labels.iter().filter(|it| look_up(set.labels, it).is_some()).count();
        Self::ALL.into_iter().rev().max_by_key(known).unwrap_or(Self::ALL[0])
    }

    fn place(self, label: &str) -> Option<Place> {
        let tables = [self.labels, COMMON].into_iter().chain(Self::ALL.map(|set| set.labels));
        tables.into_iter().find_map(|table| look_up(table, label))
    }
}

/// Which marker is where.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mapping {
    /// Without it, the one that the labels are most like.
    pub set: Option<MarkerSet>,
    /// Labels that the set does not know or has wrong. One with no place is left out.
    pub given: Vec<(String, Option<Place>)>,
}

impl Mapping {
    /// A line of a mapping file: the name of a place, or `none`.
    pub fn meaning(text: &str) -> Result<Option<Place>, String> {
        if ["none", "-"].iter().any(|it| text.eq_ignore_ascii_case(it)) {
            return Ok(None);
        }
        Place::named(text).map(Some).ok_or_else(|| {
            let wanted = text.to_lowercase();
            let shared = |place: &Place| {
                let name = place.name().to_lowercase();
                let pairs = wanted.as_bytes().windows(2);
                pairs.filter(|&pair| name.as_bytes().windows(2).any(|it| it == pair)).count()
            };
            let mut places = Vec::from_iter(Place::all());
            places.sort_by_cached_key(|it| (std::cmp::Reverse(shared(it)), it.name().len()));
            let nearest = Vec::from_iter(places[..3].iter().map(|it| it.name())).join(", ");
            format!("is not a joint or a landmark. The nearest are {nearest}")
        })
    }

    /// Whether a name in [`Self::given`] is about a label. It need not have the subject's prefix.
    pub fn names(name: &str, label: &str) -> bool {
        name.eq_ignore_ascii_case(label) || name.eq_ignore_ascii_case(split(label).1)
    }

    /// The place of each label. If they are of several subjects, only the one with most is placed.
    pub fn places(&self, labels: &[String]) -> Vec<Option<Place>> {
        let set = self.set.unwrap_or_else(|| MarkerSet::of(labels));
        // Plug-in Gait writes each part's origin and axes as points, such as LFOO, LFOA and LFOP.
        let is_computed = |label: &str| {
            let is_there = |stem, axis| labels.iter().any(|it| it.strip_suffix(axis) == Some(stem));
            label.strip_suffix('O').is_some_and(|stem| is_there(stem, 'A') && is_there(stem, 'P'))
        };
        let place = |label: &String| set.place(label).filter(|_| !is_computed(label));
        let mut known: Vec<_> = labels.iter().map(place).collect();
        let mut counts = std::collections::BTreeMap::new();
        for (label, _) in labels.iter().zip(&known).filter(|(_, place)| place.is_some()) {
            *counts.entry(split(label).0).or_insert(0) += 1;
        }
        let subject = counts.into_iter().rev().max_by_key(|it| it.1).map(|it| it.0);
        let mut taken = Vec::new();
        for (label, place) in labels.iter().zip(&mut known) {
            *place = place.filter(|_| Some(split(label).0) == subject);
            // Labels that were cut short repeat. All that is known of a later one is its joint.
            if place.is_some_and(|it| taken.contains(&(label, it))) {
                *place = place.and_then(|it| Place::named(it.joint()));
            }
            taken.extend(place.map(|it| (label, it)));
            if let Some(given) = self.given.iter().rfind(|(name, _)| Self::names(name, label)) {
                *place = given.1;
            }
        }
        known
    }
}

/// A label's subject, as in `Anna:LKNE`, and the rest.
fn split(label: &str) -> (&str, &str) {
    label.rsplit_once(':').unwrap_or(("", label))
}

fn look_up(table: &str, label: &str) -> Option<Place> {
    let own = split(label).1.to_ascii_uppercase();
    // Some programs put the subject before an underscore instead.
    let unprefixed = own.split_once('_').map(|it| it.1).filter(|rest| rest.len() > 2);
    [Some(&*own), unprefixed].into_iter().flatten().find_map(|name| {
        let name: String = name.chars().filter(char::is_ascii_alphanumeric).collect();
        let sides = [("Left", "LEFT"), ("Right", "RIGHT"), ("Left", "L"), ("Right", "R")];
        let before = sides.map(|(side, mark)| (side, name.strip_prefix(mark)));
        // A last letter is a side only if it is set apart, or HEEL would be the left HEE.
        let is_apart = |mark: &str| {
            mark.len() > 1 || own.bytes().nth_back(1).is_some_and(|it| !it.is_ascii_alphabetic())
        };
        let after =
            sides.map(|(side, mark)| (side, name.strip_suffix(mark).filter(|_| is_apart(mark))));
        [("", Some(&*name))].into_iter().chain(before).chain(after).find_map(|(side, stem)| {
            let stem = stem?;
            let letters = stem.trim_end_matches(|it: char| it.is_ascii_digit());
            let fits = |pattern: &str| match pattern.strip_suffix('#') {
                Some(pattern) => pattern == letters && letters != stem,
                None => pattern == stem,
            };
            let words = table.split_whitespace().filter_map(|word| word.split_once('='));
            words.filter(|(labels, _)| labels.split(',').any(fits)).find_map(|(_, place)| {
                let on_trunk = || Place::named(place).filter(|it| it.name() == it.joint());
                Place::named(&format!("{side}{place}")).or_else(on_trunk)
            })
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_label_in_the_tables_has_a_place() {
        for table in MarkerSet::ALL.map(|set| set.labels).into_iter().chain([COMMON]) {
            for (labels, place) in table.split_whitespace().filter_map(|it| it.split_once('=')) {
                for label in labels.split(',').map(|label| label.replace('#', "7")) {
                    let found = ["", "R"].map(|side| look_up(table, &format!("{side}{label}")));
                    let names = [place.into(), format!("Right{place}")];
                    let is_right = |it: &Place| names.iter().any(|name| name == it.name());
                    assert!(found.iter().flatten().any(is_right), "{label}");
                }
            }
        }
    }
}
