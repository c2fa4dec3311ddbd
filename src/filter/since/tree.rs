//! The files of a commit, at the paths that they would have in the work tree.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use sharecheck_analyzer::project::{
    Disk, EntryKind, FileSystem, Listing, MAX_FILE_SIZE, Memory, git_command,
};

use crate::filter::git::Git;

pub struct Tree {
    top: PathBuf,
    /// Holds each file's object id in place of its contents.
    index: Memory,
    submodules: Vec<PathBuf>,
    objects: Mutex<Objects>,
    incomplete: AtomicBool,
}

impl Tree {
    pub fn new(git: Git<'_>, commit: &str) -> Result<Self> {
        let listing = git.run(&["ls-tree", "-r", "-z", "--full-tree", commit])?;
        let mut objects = Objects::start(git)?;
        let (mut index, mut submodules) = (Memory::default(), Vec::new());
        for record in String::from_utf8_lossy(&listing).split_terminator('\0') {
            let (facts, name) = record.split_once('\t').context("git ls-tree printed no name")?;
            let id = facts.rsplit(' ').next().unwrap_or_default();
            let path = git.top.join(name);
            if facts.starts_with("160000") {
                submodules.push(path);
            } else if !facts.starts_with("120000") {
                index.add_file(path, id);
            } else if let Ok(Some(target)) = objects.read(id.as_bytes()) {
                index.add_symlink(path, String::from_utf8_lossy(&target).into_owned().into());
            }
        }
        let (top, objects) = (git.top.to_owned(), Mutex::new(objects));
        Ok(Self { top, index, submodules, objects, incomplete: AtomicBool::new(false) })
    }

    /// Whether a file was asked for that the clone does not have.
    pub fn is_incomplete(&self) -> bool {
        self.incomplete.load(Ordering::Relaxed)
    }

    /// What the commit does not hold, in submodules or outside the repository, is read from disk.
    fn is_on_disk(&self, path: &Path) -> bool {
        !path.starts_with(&self.top)
            || self.submodules.iter().any(|folder| path.starts_with(folder))
    }

    fn holder(&self, path: &Path) -> &dyn FileSystem {
        if self.is_on_disk(path) { &Disk } else { &self.index }
    }
}

impl FileSystem for Tree {
    fn resolve(&self, path: &Path) -> Option<(PathBuf, EntryKind)> {
        let path = self.index.follow(path)?;
        self.holder(&path).resolve(&path)
    }

    fn read(&self, file: &Path) -> io::Result<Vec<u8>> {
        if self.is_on_disk(file) {
            return Disk.read(file);
        }
        let id = self.index.read(file)?;
        let mut objects =
            self.objects.lock().map_err(|_| io::Error::other("git was interrupted"))?;
        let contents =
            objects.read(&id).inspect_err(|_| self.incomplete.store(true, Ordering::Relaxed));
        contents?.ok_or_else(|| io::ErrorKind::FileTooLarge.into())
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let mut entries = self.holder(folder).list(folder);
        entries
            .extend(self.submodules.iter().filter(|path| path.parent() == Some(folder)).cloned());
        entries.sort();
        entries
    }

    fn walk(&self, folder: &Path) -> Listing {
        self.holder(folder).walk(folder)
    }
}

/// A running `git cat-file --batch`.
struct Objects {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Objects {
    fn start(git: Git<'_>) -> Result<Self> {
        let mut command = git_command(git.top, &["cat-file", "--batch"]);
        let mut process =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let answers = BufReader::new(process.stdout.take().context("git has no output")?);
        Ok(Self { process, answers })
    }

    /// `None` for an object past the size limit.
    fn read(&mut self, id: &[u8]) -> io::Result<Option<Vec<u8>>> {
        let questions = self.process.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        questions.write_all(&[id, b"\n"].concat())?;
        let mut header = String::new();
        self.answers.read_line(&mut header)?;
        let size = header.split_whitespace().nth(2).and_then(|size| size.parse::<u64>().ok());
        let size = size.ok_or(io::ErrorKind::NotFound)?;
        let mut contents = vec![0; if size <= MAX_FILE_SIZE { size as usize } else { 0 }];
        self.answers.read_exact(&mut contents)?;
        // A line feed follows the object.
        let unread = size - contents.len() as u64 + 1;
        io::copy(&mut self.answers.by_ref().take(unread), &mut io::sink())?;
        Ok(if size <= MAX_FILE_SIZE { Some(contents) } else { None })
    }
}

impl Drop for Objects {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        self.process.wait().ok();
    }
}
