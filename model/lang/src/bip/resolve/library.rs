//! What the names of packages stand for.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use tenon_core::term::{Precision, Sort};

use crate::bip::fault::Fallible;
use crate::bip::tree::{Declaration, Name, Package, Variable};

/// The sort of a data type; none for strings and external types, whose values are not followed.
pub type DataType = Option<Sort>;

/// The fields of a port type.
pub type Fields<'a> = Table<'a, DataType>;

/// The type `float`.
pub const FLOAT: Sort = Sort::Float(Precision::Double);

/// Things with different names, in order.
pub struct Table<'a, T>(pub IndexMap<&'a str, T, FxBuildHasher>);

impl<T> Default for Table<'_, T> {
    fn default() -> Self {
        Self(IndexMap::default())
    }
}

impl<'a, T> Table<'a, T> {
    pub fn add(&mut self, name: &'a Name, item: T) -> Fallible<()> {
        self.0.insert(&name.text, item).map_or(Ok(()), |_| Err(name.fault("is declared twice")))
    }

    /// The position of `name`, which should be a `what`.
    pub fn position(&self, name: &Name, what: &str) -> Fallible<usize> {
        self.0.get_index_of(&*name.text).ok_or_else(|| name.unknown(what, self.0.keys()))
    }

    /// The positions of `names`, in rising order. None may be there twice.
    pub fn positions(&self, names: &[Name], what: &str) -> Fallible<Vec<usize>> {
        let found = names.iter().map(|it| Ok((self.position(it, what)?, it)));
        let mut found = found.collect::<Fallible<Vec<_>>>()?;
        found.sort_by_key(|it| it.0);
        match found.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            Some(pair) => Err(pair[1].1.fault("is listed twice")),
            None => Ok(found.into_iter().map(|it| it.0).collect()),
        }
    }
}

/// The declarations of all packages. A `home` is the position of the package that a name is in.
pub struct Library<'a> {
    packages: &'a [Package],
    by_name: FxHashMap<&'a str, Vec<(usize, &'a Declaration)>>,
}

impl<'a> Library<'a> {
    pub fn new(packages: &'a [Package]) -> Fallible<Self> {
        let (mut names, mut by_name) = (Table::default(), FxHashMap::<_, Vec<_>>::default());
        for (home, package) in packages.iter().enumerate() {
            names.add(&package.name, ())?;
            for declaration in &package.declarations {
                by_name.entry(&*declaration.name().text).or_default().push((home, declaration));
            }
        }
        Ok(Self { packages, by_name })
    }

    /// The declarations that `name` can mean and `pick` accepts, each with its home. The package's
    /// own hide those that it uses.
    pub fn all<T>(
        &self,
        home: usize,
        name: &str,
        pick: impl Fn(&'a Declaration) -> Option<T>,
    ) -> Vec<(usize, T)> {
        let (package, name) = name.rsplit_once('.').map_or((None, name), |it| (Some(it.0), it.1));
        let visible = |other: usize| {
            let (uses, named) = (&self.packages[home].uses, &*self.packages[other].name.text);
            package.is_none_or(|it| it == named)
                && (other == home || uses.iter().any(|it| it.text == named))
        };
        let named = self.by_name.get(name).into_iter().flatten().filter(|it| visible(it.0));
        let mut found: Vec<_> = named.filter_map(|&(at, it)| Some((at, pick(it)?))).collect();
        if found.iter().any(|it| it.0 == home) {
            found.retain(|it| it.0 == home);
        }
        found
    }

    /// The one `what` that `name` means. A declaration may be repeated word for word.
    pub fn one<T>(
        &self,
        home: usize,
        name: &Name,
        what: &str,
        pick: impl Fn(&'a Declaration) -> Option<T>,
    ) -> Fallible<(usize, T)> {
        let mut found = self.all(home, &name.text, |it| Some((it, pick(it)?))).into_iter();
        let Some((home, (first, picked))) = found.next() else {
            let known = self.by_name.iter().filter(|it| it.1.iter().any(|it| pick(it.1).is_some()));
            return Err(name.unknown(what, known.map(|it| it.0)));
        };
        match found.find(|(at, (it, _))| *at != home || it.to_string() != first.to_string()) {
            Some((_, (other, _))) => Err(other.name().fault("is declared twice")),
            None => Ok((home, picked)),
        }
    }

    pub fn data_type(&self, home: usize, name: &Name) -> Fallible<DataType> {
        Ok(match &*name.text {
            "int" => Some(Sort::Int),
            "bool" => Some(Sort::Bool),
            "float" | "double" => Some(FLOAT),
            "string" => None,
            _ => {
                let external = |it| matches!(it, &Declaration::DataType(_)).then_some(None);
                self.one(home, name, "data type", external)?.1
            }
        })
    }

    /// The types of `variables`.
    pub fn typed(
        &self,
        home: usize,
        variables: impl IntoIterator<Item = &'a Variable>,
    ) -> Fallible<Table<'a, DataType>> {
        let mut table = Table::default();
        for variable in variables {
            table.add(&variable.name, self.data_type(home, &variable.ty)?)?;
        }
        Ok(table)
    }

    pub fn port_type(&self, home: usize, name: &Name) -> Fallible<Fields<'a>> {
        let pick = |it: &'a Declaration| match it {
            Declaration::Port(_, fields) => Some(fields),
            _ => None,
        };
        // BIP1 declares this one itself.
        if name.text == "Port" && self.all(home, "Port", pick).is_empty() {
            return Ok(Fields::default());
        }
        let (home, fields) = self.one(home, name, "port type", pick)?;
        self.typed(home, fields)
    }
}
