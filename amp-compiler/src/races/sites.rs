//! The places in a kernel that read or write shared memory, and which of them barriers keep apart.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ptr;

use amp_syntax::tree::BinaryOp;
use amp_syntax::{Location, Scalar};

use crate::ir::{
    Collective, Expr, Label, Memory, Module, Op, Pointer, Range, Root, Statement, Value, Variable, ends_in_jump, walk,
};

/// A load or a store that is not atomic, in memory that the kernel writes.
#[derive(Debug)]
pub(super) struct Site {
    pub memory: Memory,
    pub position: Value,
    pub offset: Value,
    /// What it loads or stores.
    pub value: Value,
    pub writes: bool,
    /// Whether it stores a scalar that the thread has loaded since the last barrier.
    pub is_update: bool,
    /// For a load, the store of its run that updates its scalar.
    pub updated_by: Option<usize>,
    /// Sites have the same if only arithmetic, checks and other accesses lie between them.
    pub run: usize,
    pub in_loop: bool,
    /// Whether it is in a function that stayed a call.
    pub in_callee: bool,
    pub line: Location,
    /// The last of [`Sites::facts`] that holds here.
    facts: Option<usize>,
    /// The barriers that may be the last before it. Two threads have always passed the same one last.
    since: BTreeSet<usize>,
}

/// What is known of a thread that gets to some point.
#[derive(Clone, Copy, Debug)]
pub(super) enum Fact {
    /// It has taken a branch on which the condition is this.
    Branch(Value, bool),
    Checked(Value),
    Counts(Range),
}

/// Two sites, or one in two threads.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pair {
    pub sites: [usize; 2],
    /// Whether two threads of one tile may run them with no barrier between.
    pub are_concurrent: bool,
}

/// Some values, each with where it was stored.
type Origins = Vec<(Value, Context)>;

#[derive(Debug, Default)]
pub(super) struct Sites {
    /// In the order of the module's statements.
    pub all: Vec<Site>,
    /// Each with the one that held before it.
    facts: Vec<(Fact, Option<usize>)>,
    /// For each barrier in order, whether it only stands in for a shuffle, and so orders nothing of the user's.
    are_stand_ins: Vec<bool>,
    /// The loads of a `bool` that can give only what has been stored since the load before.
    pub joins: HashSet<Value>,
    /// The line that declares each piece of tile memory.
    pub declarations: HashMap<Memory, Location>,
}

/// What a statement is to the check.
#[derive(Clone, Copy, Debug)]
pub(super) enum Role {
    Site(usize),
    Barrier { arrays: bool },
    Declares(Memory),
    Other,
}

/// Gives the role of each of the module's statements, if it is shown them all in order.
pub(super) struct Roles<'a> {
    watched: HashSet<Memory>,
    sites: usize,
    are_stand_ins: std::slice::Iter<'a, bool>,
}

impl Roles<'_> {
    pub fn next(&mut self, module: &Module, statement: &Statement) -> Role {
        match (statement, memory_of(module, statement)) {
            (_, Some(memory)) if self.watched.contains(&memory) => {
                self.sites += 1;
                Role::Site(self.sites - 1)
            }
            (&Statement::Collective(_, Collective::Barrier { arrays }), _)
                if self.are_stand_ins.next() == Some(&false) =>
            {
                Role::Barrier { arrays }
            }
            (&Statement::Collective(_, Collective::Declare { memory, .. }), _) => Role::Declares(Memory::Tile(memory)),
            _ => Role::Other,
        }
    }
}

/// The memory that the statement itself loads or stores.
fn memory_of(module: &Module, statement: &Statement) -> Option<Memory> {
    match statement.pointer(module)?.root {
        Root::Buffer(memory) if !matches!(statement, Statement::Atomic { .. }) => Some(memory),
        _ => None,
    }
}

fn find_stores(module: &Module, block: &[Statement], mut line: Location, visit: &mut impl FnMut(Memory, Location)) {
    for statement in block {
        match statement {
            Statement::Line(next) => line = *next,
            Statement::Store(..) if let Some(memory) = memory_of(module, statement) => visit(memory, line),
            _ => statement.blocks().for_each(|inner| find_stores(module, inner, line, visit)),
        }
    }
}

impl Sites {
    /// If it `trusts_library`, it leaves out the memory that no line of the user's writes.
    pub fn find(module: &Module, trusts_library: bool) -> Self {
        let is_checked = |memory: &Memory| match *memory {
            Memory::Array(index) => !module.waived.iter().any(|part| part.contains(&module.buffers[index].offset)),
            Memory::Tile(index) => !module.tile_memory[index].is_collective,
        };
        let mut watched = HashSet::new();
        for function in &module.functions {
            find_stores(module, &function.body, module.location, &mut |memory, line| {
                watched
                    .extend(Some(memory).filter(|memory| is_checked(memory) && !(trusts_library && line.in_library)));
            });
        }
        if watched.is_empty() {
            return Self::default();
        }
        let (sites, roles, loaded, stored, origins) = Default::default();
        let mut finder = Finder { module, watched, sites, roles, loaded, run: 0, stored, origins };
        for (index, function) in module.functions.iter().enumerate() {
            let in_callee = index + 1 < module.functions.len();
            let context = Context { facts: None, line: module.location, loops: 0, in_callee, stands_in: false };
            finder.block(&function.body, context);
        }
        let Finder { watched, mut sites, roles, .. } = finder;
        for memory in watched.into_iter().filter(|_| module.tile.is_some()) {
            let mut flow = Flow { memory, roles: &roles, sites: &mut sites.all, jumps: HashMap::new() };
            flow.follow(&module.kernel().body, BTreeSet::from([0]));
        }
        sites
    }

    pub fn roles(&self) -> Roles<'_> {
        let watched = self.all.iter().map(|site| site.memory).collect();
        Roles { watched, sites: 0, are_stand_ins: self.are_stand_ins.iter() }
    }

    pub fn of(&self, memory: Memory) -> impl Iterator<Item = (usize, &Site)> + Clone {
        self.all.iter().enumerate().filter(move |(_, site)| site.memory == memory)
    }

    /// What holds at a site, the latest first.
    pub fn facts(&self, site: &Site) -> impl Iterator<Item = Fact> {
        std::iter::successors(site.facts, |at| self.facts[*at].1).map(|at| self.facts[at].0)
    }

    pub fn are_concurrent(&self, a: usize, b: usize) -> bool {
        let (a, b) = (&self.all[a].since, &self.all[b].since);
        a.is_empty() || b.is_empty() || !a.is_disjoint(b)
    }

    /// Whether a barrier may lie between two uses of an array.
    pub fn has_phases(&self, module: &Module, memory: Memory) -> bool {
        let barriers = BTreeSet::from_iter(self.of(memory).flat_map(|(_, site)| &site.since));
        let may_recur = |site: &Site| site.in_callee || site.in_loop && !site.since.contains(&0);
        module.has_barriers && (barriers.len() > 1 || self.of(memory).any(|(_, site)| may_recur(site)))
    }

    /// The pairs that would race if they met at one element. Those that differ only in their fields are given as one
    /// pair, with all their sites.
    pub fn pairs(&self, module: &Module, memory: Memory) -> Vec<(Pair, BTreeSet<usize>)> {
        let is_same_in_all = |value: Value| matches!(module[value].expr, Expr::Constant(_) | Expr::Word(_));
        let mut groups = BTreeMap::new();
        for (first, a) in self.of(memory).filter(|(_, site)| site.writes) {
            for (second, b) in self.of(memory).filter(|(second, site)| !site.writes || *second >= first) {
                let fields = module.constant(a.offset).zip(module.constant(b.offset));
                let agree = b.writes && is_same_in_all(a.value) && module[a.value].expr == module[b.value].expr;
                let are_concurrent = self.are_concurrent(first, second);
                if agree || fields.is_some_and(|(a, b)| a != b) || !are_concurrent && matches!(memory, Memory::Tile(_))
                {
                    continue;
                }
                let key = |site: &Site| (site.position, site.facts, fields.is_none().then_some(site.offset));
                let pair = Pair { sites: [first, second], are_concurrent };
                let group = groups.entry((key(a), key(b), are_concurrent)).or_insert((pair, BTreeSet::new()));
                group.1.extend(pair.sites);
            }
        }
        groups.into_values().collect()
    }
}

#[derive(Clone, Copy)]
struct Context {
    facts: Option<usize>,
    line: Location,
    /// How many enclose it.
    loops: usize,
    in_callee: bool,
    /// Whether this is what a device with no subgroups does in place of a shuffle.
    stands_in: bool,
}

struct Finder<'a> {
    module: &'a Module,
    watched: HashSet<Memory>,
    sites: Sites,
    roles: HashMap<*const Statement, Role>,
    /// The site of each load that the thread has surely made since the last barrier.
    loaded: Vec<usize>,
    run: usize,
    /// What has been stored in each `bool` since it was last loaded, and the block of the first of those stores.
    stored: HashMap<Variable, (*const Statement, Origins)>,
    /// All that some of the joins may give.
    origins: HashMap<Value, Origins>,
}

impl Finder<'_> {
    fn with(&mut self, context: Context, fact: Fact) -> Context {
        self.sites.facts.push((fact, context.facts));
        Context { facts: Some(self.sites.facts.len() - 1), ..context }
    }

    /// Adds what follows from a condition. That of `a && b` is a variable, which only the branch for `b` can make true.
    fn given(&mut self, context: Context, condition: Value, holds: bool) -> Context {
        let module = self.module;
        match &module[condition].expr {
            Expr::Op(Op::Not, inner) => self.given(context, inner[0], !holds),
            Expr::Op(Op::Binary(op), pair) if *op == if holds { BinaryOp::BitAnd } else { BinaryOp::BitOr } => {
                pair.iter().fold(context, |context, part| self.given(context, *part, holds))
            }
            _ => {
                let origins = self.origins.get(&condition).into_iter().flatten().copied();
                let possible =
                    Vec::from_iter(origins.filter(|(value, _)| module.constant(*value) != Some((!holds).into())));
                let &[(value, Context { facts, .. })] = &possible[..] else {
                    return self.with(context, Fact::Branch(condition, holds));
                };
                // Facts are numbered in order, so the two lists of them meet where their numbers do.
                let (mut theirs, mut ours, mut more) = (facts, context.facts, Vec::new());
                while let Some(at) = theirs.filter(|_| theirs != ours) {
                    match ours.filter(|own| *own > at) {
                        Some(own) => ours = self.sites.facts[own].1,
                        None => {
                            more.push(self.sites.facts[at].0);
                            theirs = self.sites.facts[at].1;
                        }
                    }
                }
                let context = more.into_iter().rev().fold(context, |context, fact| self.with(context, fact));
                self.given(context, value, holds)
            }
        }
    }

    fn block(&mut self, block: &[Statement], mut context: Context) {
        let (module, mut outer) = (self.module, self.loaded.len());
        let is_bool = |variable: Variable| module.variables[variable.0].ty == Scalar::Bool.into();
        for statement in block {
            if statement.blocks().next().is_some()
                || matches!(statement, Statement::Call { .. } | Statement::Collective(..))
            {
                self.run += 1;
            }
            if statement.waits() {
                self.loaded.clear();
                outer = 0;
            }
            match *statement {
                Statement::Line(line) => context.line = line,
                Statement::Check { condition, .. } => context = self.with(context, Fact::Checked(condition)),
                Statement::If(condition, ref then, ref otherwise) => {
                    let [taken, missed] = [true, false].map(|holds| self.given(context, condition, holds));
                    let is_barrier =
                        |it: &Statement| matches!(it, Statement::Collective(_, Collective::Barrier { .. }));
                    let stands_in =
                        matches!(self.module[condition].expr, Expr::HasSubgroups(_)) && !walk(then).any(is_barrier);
                    self.block(then, taken);
                    self.block(otherwise, Context { stands_in: stands_in || context.stands_in, ..missed });
                    match (ends_in_jump(then), ends_in_jump(otherwise)) {
                        (true, _) => context = missed,
                        (_, true) => context = taken,
                        _ => {}
                    }
                }
                Statement::Block(_, ref body) => self.block(body, context),
                Statement::Loop(_, range, ref body) => {
                    let inner = range.map_or(context, |range| self.with(context, Fact::Counts(range)));
                    self.block(body, Context { loops: context.loops + 1, ..inner });
                }
                Statement::Collective(_, Collective::Barrier { arrays }) => {
                    self.sites.are_stand_ins.push(context.stands_in);
                    self.roles
                        .extend((!context.stands_in).then_some((ptr::from_ref(statement), Role::Barrier { arrays })));
                }
                Statement::Collective(line, Collective::Declare { memory, .. }) => {
                    self.sites.declarations.insert(Memory::Tile(memory), line);
                    self.roles.insert(statement, Role::Declares(Memory::Tile(memory)));
                }
                Statement::Store(Pointer { root: Root::Variable(variable), .. }, value) if is_bool(variable) => {
                    self.stored.entry(variable).or_insert((block.as_ptr(), Vec::new())).1.push((value, context));
                }
                Statement::Let(value)
                    if let Expr::Load(Pointer { root: Root::Variable(variable), .. }) = module[value].expr =>
                {
                    let has_all = |(first, _): &(*const Statement, _)| {
                        *first == block.as_ptr() || module.is_scalar_result(variable)
                    };
                    let Some((_, origins)) = self.stored.remove(&variable).filter(has_all) else { continue };
                    self.sites.joins.insert(value);
                    // What held in one trip of an inner loop would be mistaken for what held in another.
                    if origins.iter().all(|(_, stored)| stored.loops == context.loops) {
                        self.origins.insert(value, origins);
                    }
                }
                Statement::Call { ref variables, .. } => {
                    variables.iter().for_each(|variable| _ = self.stored.remove(variable))
                }
                Statement::Let(value) | Statement::Store(_, value) => self.access(statement, value, context),
                _ => {}
            }
        }
        self.loaded.truncate(outer);
        self.run += 1;
    }

    fn access(&mut self, statement: &Statement, value: Value, context: Context) {
        let module = self.module;
        let Some(memory) = memory_of(module, statement).filter(|memory| self.watched.contains(memory)) else { return };
        let Some(&[position, offset]) = statement.pointer(module).map(|pointer| &pointer.indices[..]) else { return };
        let writes = matches!(statement, Statement::Store(..));
        let (index, mut is_update) = (self.sites.all.len(), false);
        for &load in self.loaded.iter().filter(|_| writes) {
            let load = &mut self.sites.all[load];
            let is_same_field = module.constant(offset).is_some_and(|it| module.constant(load.offset) == Some(it));
            if (load.memory, load.position) == (memory, position) && (load.offset == offset || is_same_field) {
                is_update = true;
                load.updated_by = load.updated_by.or((load.run == self.run).then_some(index));
            }
        }
        self.loaded.extend((!writes).then_some(index));
        let Context { facts, line, loops, in_callee, .. } = context;
        let since = BTreeSet::new();
        self.roles.insert(statement, Role::Site(index));
        self.sites.all.push(Site {
            memory,
            position,
            offset,
            value,
            writes,
            is_update,
            updated_by: None,
            run: self.run,
            in_loop: loops > 0,
            in_callee,
            line,
            facts,
            since,
        });
    }
}

/// Finds [`Site::since`] for one memory. A barrier is known by its statement's address, and the kernel's start by 0.
struct Flow<'a> {
    memory: Memory,
    roles: &'a HashMap<*const Statement, Role>,
    sites: &'a mut [Site],
    /// What arrives at each label by a break, or (if the flag is set) a continue.
    jumps: HashMap<(Label, bool), BTreeSet<usize>>,
}

impl Flow<'_> {
    fn follow(&mut self, block: &[Statement], mut since: BTreeSet<usize>) -> BTreeSet<usize> {
        for statement in block {
            let address = ptr::from_ref(statement);
            match (statement, self.roles.get(&address)) {
                (_, Some(&Role::Site(site))) if self.sites[site].memory == self.memory => {
                    self.sites[site].since.extend(&since)
                }
                (_, Some(&Role::Barrier { arrays })) if arrays || matches!(self.memory, Memory::Tile(_)) => {
                    since = [address.addr()].into();
                }
                (_, Some(&Role::Declares(memory))) if memory == self.memory => since = [address.addr()].into(),
                (Statement::If(_, then, otherwise), _) => {
                    since = &self.follow(then, since.clone()) | &self.follow(otherwise, since);
                }
                (Statement::Block(label, body), _) => {
                    since = self.follow(body, since);
                    since.extend(self.jumps.remove(&(*label, false)).into_iter().flatten());
                }
                (Statement::Loop(label, _, body), _) => {
                    let mut known = None;
                    while known.replace(since.len()) != Some(since.len()) {
                        since.extend(self.follow(body, since.clone()));
                        since.extend(self.jumps.remove(&(*label, true)).into_iter().flatten());
                    }
                    since.extend(self.jumps.remove(&(*label, false)).into_iter().flatten());
                }
                (Statement::Break(label) | Statement::Continue(label), _) => {
                    let target = (*label, matches!(statement, Statement::Continue(_)));
                    self.jumps.entry(target).or_default().append(&mut since);
                }
                _ => {}
            }
        }
        since
    }
}
