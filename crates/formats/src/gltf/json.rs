//! Typed reading of JSON values, with faults that know where they are.

use serde_json::Value;

/// A value in a JSON tree, known by its address. Its path is looked up only when it has to be
/// shown, so reading a sound file builds no paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Place(usize);

impl Place {
    pub(super) fn of(value: &Value) -> Self {
        Self(std::ptr::from_ref(value).addr())
    }

    /// The JSON pointer to this place. `root` must not have moved since the place was taken.
    pub(super) fn path_in(self, root: &Value) -> String {
        self.search(root).unwrap_or_default()
    }

    /// The parser bounds the depth of the tree, and so of this recursion.
    fn search(self, value: &Value) -> Option<String> {
        match value {
            _ if Self::of(value) == self => Some(String::new()),
            Value::Array(items) => items
                .iter()
                .enumerate()
                .find_map(|(index, item)| self.search(item).map(|rest| format!("/{index}{rest}"))),
            Value::Object(members) => members.iter().find_map(|(key, member)| {
                self.search(member)
                    .map(|rest| format!("/{}{rest}", key.replace('~', "~0").replace('/', "~1")))
            }),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub(super) struct Fault {
    pub(super) place: Place,
    pub(super) cause: String,
}

pub(super) type Outcome<T> = Result<T, Fault>;

/// A member that is `null` counts as absent.
pub(super) trait Json {
    fn value(&self) -> &Value;

    fn fault(&self, cause: impl Into<String>) -> Fault {
        Fault { place: Place::of(self.value()), cause: cause.into() }
    }

    fn expected(&self, what: &str) -> Fault {
        let found = match self.value() {
            Value::Array(items) => format!("a list of {}", items.len()),
            Value::Object(_) => "an object".into(),
            other => other.to_string().chars().take(60).collect(),
        };
        self.fault(format!("expected {what}, but found {found}"))
    }

    fn member(&self, key: &str) -> Option<&Value> {
        // glTF objects are so small that comparing keys beats hashing them.
        let (_, member) = self.value().as_object()?.iter().find(|(name, _)| *name == key)?;
        (!member.is_null()).then_some(member)
    }

    fn required(&self, key: &str) -> Outcome<&Value> {
        self.member(key).ok_or_else(|| match self.value() {
            Value::Object(_) => self.fault(format!("\"{key}\" is missing")),
            _ => self.expected("an object"),
        })
    }

    fn extension(&self, name: &str) -> Option<&Value> {
        self.member("extensions")?.member(name)
    }

    /// Reads a member if it is there.
    fn optional<'a, T>(
        &'a self,
        key: &str,
        read: impl FnOnce(&'a Value) -> Outcome<T>,
    ) -> Outcome<Option<T>> {
        self.member(key).map(read).transpose()
    }

    /// A member that is a list; empty if it is absent.
    fn list(&self, key: &str) -> Outcome<&[Value]> {
        self.member(key).map_or(Ok(&[]), |list| {
            list.as_array().map(Vec::as_slice).ok_or_else(|| list.expected("a list"))
        })
    }

    /// Reads each object of a list.
    fn each<'a, T>(
        &'a self,
        key: &str,
        mut read: impl FnMut(&'a Value) -> Outcome<T>,
    ) -> Outcome<Vec<T>> {
        let items = self.list(key)?.iter();
        items
            .map(|item| if item.is_object() { read(item) } else { Err(item.expected("an object")) })
            .collect()
    }

    fn text(&self) -> Outcome<&str> {
        self.value().as_str().ok_or_else(|| self.expected("text"))
    }

    fn name(&self) -> String {
        self.member("name").and_then(Value::as_str).unwrap_or_default().to_owned()
    }

    fn flag_or(&self, key: &str, default: bool) -> Outcome<bool> {
        self.member(key).map_or(Ok(default), |flag| {
            flag.as_bool().ok_or_else(|| flag.expected("true or false"))
        })
    }

    fn number(&self) -> Outcome<f32> {
        let number = self.value().as_f64().map(|number| number as f32);
        number
            .filter(|number| number.is_finite())
            .ok_or_else(|| self.expected("a number within ±3.4e38"))
    }

    fn number_or(&self, key: &str, default: f32) -> Outcome<f32> {
        self.member(key).map_or(Ok(default), Json::number)
    }

    fn numbers<const N: usize>(&self) -> Outcome<[f32; N]> {
        let items = self.value().as_array().filter(|items| items.len() == N);
        let mut numbers = [0.0; N];
        for (number, item) in numbers
            .iter_mut()
            .zip(items.ok_or_else(|| self.expected(&format!("a list of {N} numbers")))?)
        {
            *number = item.number()?;
        }
        Ok(numbers)
    }

    fn numbers_or<const N: usize, T: From<[f32; N]>>(&self, key: &str, default: T) -> Outcome<T> {
        Ok(self.optional(key, Json::numbers)?.map_or(default, T::from))
    }

    /// A count, an offset or a code. It is small enough that sums of a few cannot overflow.
    fn whole(&self) -> Outcome<usize> {
        let number = self
            .value()
            .as_f64()
            .filter(|number| number.fract() == 0.0 && (0.0..=2f64.powi(40)).contains(number));
        number
            .map(|number| number as usize)
            .ok_or_else(|| self.expected("a whole number from 0 to 2^40"))
    }

    fn whole_or(&self, key: &str, default: usize) -> Outcome<usize> {
        self.member(key).map_or(Ok(default), Json::whole)
    }

    /// An index into a list of `count` things of some `kind`.
    fn id(&self, kind: &str, count: usize) -> Outcome<usize> {
        match self.whole()? {
            index if index < count => Ok(index),
            index => Err(self.fault(format!("there is no {kind} {index}: the file has {count}"))),
        }
    }

    fn optional_id(&self, key: &str, kind: &str, count: usize) -> Outcome<Option<usize>> {
        self.optional(key, |index| index.id(kind, count))
    }

    fn ids(&self, key: &str, kind: &str, count: usize) -> Outcome<Vec<usize>> {
        self.list(key)?.iter().map(|index| index.id(kind, count)).collect()
    }
}

impl Json for Value {
    fn value(&self) -> &Value {
        self
    }
}
