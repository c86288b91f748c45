//! ProseMirror's content expressions, such as `heading (paragraph | list){1,3}`.

use crate::model::NodeType;

const MOST_DEPTH: usize = 32;
const MOST_STATES: usize = 10_000;

/// An automaton whose state 0 is the end.
#[derive(Debug)]
pub(super) struct Expression {
    source: String,
    types: Vec<NodeType>,
    states: Vec<State>,
    start: usize,
    /// If it is no more than some types in any order: how many there are at least.
    any_order: Option<usize>,
}

#[derive(Debug)]
enum State {
    Take(Vec<NodeType>, usize),
    Either(Vec<usize>),
}

enum Term {
    Types(Vec<NodeType>),
    Sequence(Vec<Term>),
    Choice(Vec<Term>),
    Repeat(Box<Term>, usize, Option<usize>),
}

/// The first child that does not fit, which is one past the last if more are needed.
pub(super) struct Mismatch {
    pub at: usize,
    pub expected: Vec<NodeType>,
}

type Resolve<'a> = dyn FnMut(&str) -> Result<Vec<NodeType>, String> + 'a;

struct Parser<'a, 'r> {
    rest: &'a str,
    resolve: &'a mut Resolve<'r>,
    types: Vec<NodeType>,
}

impl Expression {
    /// `resolve` gives the types that a name stands for.
    pub(super) fn parse(source: &str, resolve: &mut Resolve<'_>) -> Result<Self, String> {
        let mut parser = Parser { rest: source.trim(), resolve, types: Vec::new() };
        let term =
            if parser.rest.is_empty() { Term::Sequence(Vec::new()) } else { parser.choice(0)? };
        if !parser.rest.is_empty() {
            return Err(format!("unexpected `{}`", parser.rest));
        }
        let any_order = match &term {
            Term::Repeat(inner, least @ 0..=1, None) if matches!(**inner, Term::Types(_)) => {
                Some(*least)
            }
            _ => None,
        };
        let mut states = vec![State::Either(Vec::new())];
        let start = term.compile(0, &mut states).ok_or("it repeats too often; use `+` or `*`")?;
        Ok(Self { source: source.to_owned(), types: parser.types, states, start, any_order })
    }

    pub(super) fn source(&self) -> &str {
        &self.source
    }

    /// Every type that it names.
    pub(super) fn types(&self) -> &[NodeType] {
        &self.types
    }

    pub(super) fn takes_any_order(&self) -> bool {
        self.any_order.is_some()
    }

    pub(super) fn check(&self, children: impl Iterator<Item = NodeType>) -> Result<(), Mismatch> {
        let mut count = 0;
        if let Some(least) = self.any_order {
            let fits = children.inspect(|_| count += 1).all(|child| self.types.contains(&child));
            let at = if fits { count } else { count - 1 };
            return if fits && count >= least {
                Ok(())
            } else {
                Err(Mismatch { at, expected: self.types.clone() })
            };
        }
        let mut current = self.closure(vec![self.start]);
        let mismatch = |at, current: &[usize]| {
            let takes = |kind: &&NodeType| {
                current.iter().any(|&state| matches!(&self.states[state], State::Take(types, _) if types.contains(kind)))
            };
            Mismatch { at, expected: self.types.iter().filter(takes).copied().collect() }
        };
        for child in children {
            let step = |&state: &usize| match &self.states[state] {
                State::Take(types, next) if types.contains(&child) => Some(*next),
                _ => None,
            };
            match self.closure(current.iter().filter_map(step).collect()) {
                next if next.is_empty() => return Err(mismatch(count, &current)),
                next => (current, count) = (next, count + 1),
            }
        }
        if current.contains(&0) { Ok(()) } else { Err(mismatch(count, &current)) }
    }

    /// All states that can be reached without taking a child.
    fn closure(&self, mut pending: Vec<usize>) -> Vec<usize> {
        let (mut seen, mut reached) = (vec![false; self.states.len()], Vec::new());
        while let Some(state) = pending.pop() {
            if !std::mem::replace(&mut seen[state], true) {
                reached.push(state);
                if let State::Either(next) = &self.states[state] {
                    pending.extend(next);
                }
            }
        }
        reached
    }
}

impl Term {
    /// Adds the states for this term, which lead on to `next`, and gives the first.
    fn compile(&self, next: usize, states: &mut Vec<State>) -> Option<usize> {
        fn add(states: &mut Vec<State>, state: State) -> Option<usize> {
            states.push(state);
            (states.len() <= MOST_STATES).then_some(states.len() - 1)
        }
        let state = match self {
            Self::Types(types) => State::Take(types.clone(), next),
            Self::Sequence(terms) => {
                return terms.iter().rev().try_fold(next, |next, term| term.compile(next, states));
            }
            Self::Choice(terms) => State::Either(
                terms.iter().map(|term| term.compile(next, states)).collect::<Option<_>>()?,
            ),
            Self::Repeat(term, least, most) => {
                let optional = match most {
                    Some(most) => (*least..*most).try_fold(next, |later, _| {
                        let once = term.compile(later, states)?;
                        add(states, State::Either(vec![once, next]))
                    })?,
                    None => {
                        let again = add(states, State::Either(Vec::new()))?;
                        states[again] = State::Either(vec![term.compile(again, states)?, next]);
                        again
                    }
                };
                State::Either(vec![
                    (0..*least).try_fold(optional, |next, _| term.compile(next, states))?,
                ])
            }
        };
        add(states, state)
    }
}

impl<'a> Parser<'a, '_> {
    fn eat(&mut self, sign: char) -> bool {
        self.rest.strip_prefix(sign).map(|rest| self.rest = rest.trim_start()).is_some()
    }

    fn word(&mut self) -> &'a str {
        let (word, rest) = self.rest.split_at(
            self.rest
                .find(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                .unwrap_or(self.rest.len()),
        );
        self.rest = rest.trim_start();
        word
    }

    fn choice(&mut self, depth: usize) -> Result<Term, String> {
        let mut options = Vec::new();
        while options.is_empty() || self.eat('|') {
            let mut sequence = vec![self.repeated(depth)?];
            while !self.rest.is_empty() && !self.rest.starts_with([')', '|']) {
                sequence.push(self.repeated(depth)?);
            }
            options.push(if sequence.len() == 1 {
                sequence.remove(0)
            } else {
                Term::Sequence(sequence)
            });
        }
        let types =
            |term: &Term| if let Term::Types(types) = term { Some(types.clone()) } else { None };
        Ok(match options.iter().map(types).collect::<Option<Vec<_>>>() {
            Some(types) => Term::Types(types.concat()),
            None if options.len() == 1 => options.remove(0),
            None => Term::Choice(options),
        })
    }

    fn repeated(&mut self, depth: usize) -> Result<Term, String> {
        let mut term = self.atom(depth)?;
        for _ in 0..4 {
            let (least, most) = match () {
                () if self.eat('*') => (0, None),
                () if self.eat('+') => (1, None),
                () if self.eat('?') => (0, Some(1)),
                () if self.eat('{') => {
                    self.range().ok_or("a range is written `{2}`, `{1,3}` or `{2,}`")?
                }
                () => break,
            };
            term = Term::Repeat(term.into(), least, most);
        }
        Ok(term)
    }

    fn range(&mut self) -> Option<(usize, Option<usize>)> {
        let least = self.word().parse().ok()?;
        let most = match self.eat(',') {
            true if self.rest.starts_with('}') => None,
            true => Some(self.word().parse().ok().filter(|&most| most >= least)?),
            false => Some(least),
        };
        self.eat('}').then_some((least, most))
    }

    fn atom(&mut self, depth: usize) -> Result<Term, String> {
        if self.eat('(') {
            let inner = if depth < MOST_DEPTH {
                self.choice(depth + 1)?
            } else {
                return Err("it nests too deeply".to_owned());
            };
            return if self.eat(')') { Ok(inner) } else { Err("a `)` is missing".to_owned()) };
        }
        let types = match self.word() {
            "" if self.rest.is_empty() => return Err("a name is missing at its end".to_owned()),
            "" => return Err(format!("unexpected `{}`", self.rest)),
            name => (self.resolve)(name)?,
        };
        for &kind in &types {
            self.types.extend((!self.types.contains(&kind)).then_some(kind));
        }
        Ok(Term::Types(types))
    }
}
