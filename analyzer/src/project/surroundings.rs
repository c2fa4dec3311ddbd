//! The scopes around a place, from the root of its crate down through the module files.

use std::cell::OnceCell;

use super::{Crate, CrateId, MountId, Workspace};
use crate::base::{FileId, Span};
use crate::syntax::{Scope, scopes};

/// Reads each file's scopes when they are first asked for.
pub struct Surroundings<'w> {
    workspace: &'w Workspace,
    /// By `FileId`.
    scopes: Vec<OnceCell<Vec<Scope>>>,
    /// By `FileId`.
    mounts: Vec<Vec<MountId>>,
    /// By `MountId`.
    parents: Vec<Option<Parent>>,
}

#[derive(Clone, Copy)]
enum Parent {
    Crate(CrateId),
    /// A mount, and the index of the link in its file.
    Link(MountId, u32),
}

/// One way in which a crate reaches a place.
pub struct Nest<'s> {
    pub krate: &'s Crate,
    /// Outermost first, each with its file.
    pub scopes: Vec<(FileId, &'s Scope)>,
}

impl<'w> Surroundings<'w> {
    pub fn new(workspace: &'w Workspace) -> Self {
        let mut mounts = vec![Vec::new(); workspace.files.len()];
        let mut parents = vec![None; workspace.mounts.len()];
        for (index, krate) in workspace.crates.iter().enumerate() {
            parents[krate.root.index()] = Some(Parent::Crate(CrateId::new(index)));
        }
        for (index, mount) in workspace.mounts.iter().enumerate() {
            mounts[mount.file.index()].push(MountId::new(index));
            for &(link, child) in &mount.children {
                parents[child.index()] = Some(Parent::Link(MountId::new(index), link));
            }
        }
        let scopes = workspace.files.iter().map(|_| OnceCell::new()).collect();
        Self { workspace, scopes, mounts, parents }
    }

    /// One for each time that the place's file is part of a crate.
    pub fn of(&self, place: Span) -> Vec<Nest<'_>> {
        let mounts = self.mounts[place.file.index()].iter();
        mounts.filter_map(|&mount| self.nest(mount, place)).collect()
    }

    fn nest(&self, mut mount: MountId, mut place: Span) -> Option<Nest<'_>> {
        let (workspace, mut around) = (self.workspace, Vec::new());
        loop {
            let Span { file, range, .. } = place;
            let all = self.scopes[file.index()].get_or_init(|| scopes(&workspace.files[file].text));
            let own = all.iter().rev().filter(|scope| scope.range.contains(range.at_start()));
            let own = own.filter(|scope| range.start < scope.range.end);
            around.extend(own.map(|scope| (file, scope)));
            match self.parents[mount.index()]? {
                Parent::Crate(krate) => {
                    around.reverse();
                    return Some(Nest { krate: &workspace.crates[krate], scopes: around });
                }
                Parent::Link(parent, link) => {
                    let file = workspace.mounts[parent].file;
                    let link = &workspace.parsed[file.index()].links[link as usize];
                    (mount, place) = (parent, Span::new(file, link.range));
                }
            }
        }
    }
}
