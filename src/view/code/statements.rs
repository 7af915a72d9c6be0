//! The statements of a function, and the forms of `if` and of loops in which they are written.

use super::page::Page;
use crate::base::Id;
use crate::view::words::{Expr, comma_separated};

/// The most steps in the head of a `for`.
const MOST_STEPS: usize = 3;

pub struct Statement {
    /// The instruction whose place in the source it has.
    pub origin: Option<Id>,
    pub kind: Kind,
}

pub enum Kind {
    Assignment(Assignment),
    /// A call, or a declaration without a value.
    Simple(String),
    Break,
    /// Any other statement that does not lead to the next.
    Jump(String),
    Label(String),
    If(If),
    Switch(Switch),
    Loop(Loop),
}

pub struct Assignment {
    /// The phi or the variable, if it is assigned as a whole.
    pub variable: Option<Id>,
    /// What stands before the name, if this declares it.
    pub declaration: Option<String>,
    pub place: Expr,
    pub value: Expr,
}

pub struct If {
    /// Such as `[[Flatten]] `.
    pub hints: String,
    pub condition: Expr,
    pub is_negated: bool,
    pub then: Vec<Statement>,
    pub otherwise: Vec<Statement>,
}

pub struct Switch {
    pub hints: String,
    pub selector: Expr,
    /// Each with its labels, such as `case 1: default:`.
    pub cases: Vec<(String, Vec<Statement>)>,
}

pub struct Loop {
    pub hints: String,
    pub body: Vec<Statement>,
    /// The continue construct.
    pub continuing: Vec<Statement>,
    /// Whether the body has a `continue`.
    pub is_continued: bool,
}

impl Statement {
    fn is_jump(&self) -> bool {
        matches!(self.kind, Kind::Break | Kind::Jump(_))
    }

    /// Its text without the semicolon, if it has no statements in it.
    fn text(&self) -> Option<String> {
        match &self.kind {
            Kind::Assignment(Assignment { declaration: Some(declaration), place, value, .. }) => {
                Some(format!("{declaration}{place} = {value}"))
            }
            Kind::Assignment(Assignment { place, value, .. }) => Some(value.assigned_to(place)),
            Kind::Simple(text) | Kind::Jump(text) => Some(text.clone()),
            Kind::Break => Some("break".to_owned()),
            Kind::Label(_) | Kind::If(_) | Kind::Switch(_) | Kind::Loop(_) => None,
        }
    }

    /// The variable that it assigns as a whole.
    pub fn variable(&self) -> Option<Id> {
        if let Kind::Assignment(assignment) = &self.kind { assignment.variable } else { None }
    }

    /// Its assignment, if that could stand at the end of the head of a `for`.
    fn step(&self) -> Option<&Assignment> {
        if let Kind::Assignment(step @ Assignment { declaration: None, .. }) = &self.kind { Some(step) } else { None }
    }

    /// For `if (!c) break;`, that is `c`.
    fn condition_to_stay(&self) -> Option<Expr> {
        let Kind::If(test) = &self.kind else { return None };
        let only_breaks = matches!(test.then[..], [Statement { kind: Kind::Break, .. }]) && test.otherwise.is_empty();
        (only_breaks && test.hints.is_empty()).then(|| test.condition_for(!test.is_negated))
    }
}

impl If {
    /// An empty first arm changes places with the second.
    pub fn new(hints: String, condition: Expr, then: Vec<Statement>, otherwise: Vec<Statement>) -> Self {
        if then.is_empty() && !otherwise.is_empty() {
            Self { hints, condition, is_negated: true, then: otherwise, otherwise: then }
        } else {
            Self { hints, condition, is_negated: false, then, otherwise }
        }
    }

    /// If one arm ends in a jump, it becomes the only one. The other can then follow the `if`, and is returned.
    pub fn take_needless_else(&mut self) -> Vec<Statement> {
        let jumps = |arm: &[Statement]| arm.last().is_some_and(Statement::is_jump);
        if jumps(&self.otherwise) && (!jumps(&self.then) || self.otherwise.len() < self.then.len()) {
            std::mem::swap(&mut self.then, &mut self.otherwise);
            self.is_negated = !self.is_negated;
        }
        if jumps(&self.then) { std::mem::take(&mut self.otherwise) } else { Vec::new() }
    }

    fn condition_for(&self, is_negated: bool) -> Expr {
        if is_negated { self.condition.clone().negated() } else { self.condition.clone() }
    }

    fn head(&self) -> String {
        format!("{}if ({})", self.hints, self.condition_for(self.is_negated))
    }
}

/// A loop, cut up as it is written.
struct LoopForm<'s> {
    /// What is tested before each trip, and the statement that it comes from.
    entry_test: Option<(Expr, &'s Statement)>,
    body: &'s [Statement],
    continuing: &'s [Statement],
    steps: &'s [Statement],
    /// What is tested after each trip.
    exit_test: Option<(Expr, &'s Statement)>,
}

impl Loop {
    /// `started` is the variable that the statement before the loop assigns.
    fn form(&self, started: Option<Id>) -> LoopForm<'_> {
        fn test(statement: &Statement) -> Option<(Expr, &Statement)> {
            Some((statement.condition_to_stay()?, statement))
        }
        let entry_test = self.body.first().and_then(test);
        let (mut body, mut continuing) = (&self.body[usize::from(entry_test.is_some())..], &self.continuing[..]);
        let is_bare = continuing.is_empty() && !self.is_continued;
        let end = if is_bare { &mut body } else { &mut continuing };
        let exit_test = end.last().and_then(test).filter(|_| entry_test.is_none());
        let step_count = match end.last().and_then(Statement::step) {
            _ if self.is_continued => {
                let fit = end.len() <= MOST_STEPS && end.iter().all(|statement| statement.step().is_some());
                if fit { end.len() } else { 0 }
            }
            Some(step) if entry_test.is_some() && step.value.update_of(&step.place).is_some() => {
                let is_counter = started.is_some() && step.variable == started;
                // The head could not mention what the continue construct declares.
                usize::from(if is_bare { is_counter } else { is_counter || end.iter().all(|it| it.step().is_some()) })
            }
            _ => 0,
        };
        let (rest, steps) = end.split_at(end.len() - step_count);
        *end = &rest[..rest.len() - usize::from(exit_test.is_some())];
        LoopForm { entry_test, body, continuing, steps, exit_test }
    }

    /// Whether the head of the loop steps `variable`.
    fn counts(&self, variable: Id) -> bool {
        self.form(Some(variable)).steps.iter().any(|step| step.variable() == Some(variable))
    }
}

pub fn write(page: &mut Page, depth: usize, mut statements: &[Statement]) {
    while let [statement, rest @ ..] = statements {
        statements = rest;
        if let [next @ Statement { kind: Kind::Loop(repeat), .. }, rest @ ..] = rest
            && statement.variable().is_some_and(|variable| repeat.counts(variable))
        {
            write_loop(page, depth, next.origin, repeat, Some(statement));
            statements = rest;
            continue;
        }
        match &statement.kind {
            Kind::Label(name) => page.write(depth - 1, None, &format!("{name}:")),
            Kind::If(test) => write_if(page, depth, statement.origin, test),
            Kind::Switch(switch) => write_switch(page, depth, statement.origin, switch),
            Kind::Loop(repeat) => write_loop(page, depth, statement.origin, repeat, None),
            _ => page.write(depth, statement.origin, &(statement.text().unwrap_or_default() + ";")),
        }
    }
}

fn write_if(page: &mut Page, depth: usize, origin: Option<Id>, mut test: &If) {
    if let ([only], []) = (&test.then[..], &test.otherwise[..])
        && only.is_jump()
    {
        return page.write(depth, origin, &format!("{} {};", test.head(), only.text().unwrap_or_default()));
    }
    page.write(depth, origin, &format!("{} {{", test.head()));
    write(page, depth + 1, &test.then);
    while let [Statement { kind: Kind::If(next), origin }] = &test.otherwise[..] {
        page.write(depth, *origin, &format!("}} else {} {{", next.head()));
        write(page, depth + 1, &next.then);
        test = next;
    }
    if !test.otherwise.is_empty() {
        page.write(depth, None, "} else {");
        write(page, depth + 1, &test.otherwise);
    }
    page.write(depth, None, "}");
}

fn write_switch(page: &mut Page, depth: usize, origin: Option<Id>, switch: &Switch) {
    page.write(depth, origin, &format!("{}switch ({}) {{", switch.hints, switch.selector));
    for (labels, body) in &switch.cases {
        page.write(depth, origin, labels);
        write(page, depth + 1, body);
    }
    page.write(depth, None, "}");
}

fn write_loop(page: &mut Page, depth: usize, origin: Option<Id>, repeat: &Loop, start: Option<&Statement>) {
    let LoopForm { entry_test, body, continuing, steps, exit_test } = repeat.form(start.and_then(Statement::variable));
    let origin = entry_test.as_ref().map_or(origin, |test| test.1.origin);
    let condition = entry_test.map(|test| test.0.to_string());
    let head = match steps {
        _ if exit_test.is_some() => "do".to_owned(),
        [] => format!("while ({})", condition.as_deref().unwrap_or("true")),
        _ => {
            let condition = condition.map(|condition| format!(" {condition}")).unwrap_or_default();
            let steps = comma_separated(steps.iter().filter_map(Statement::text));
            format!("for ({};{condition}; {steps})", start.and_then(Statement::text).unwrap_or_default())
        }
    };
    page.write(depth, origin, &format!("{}{head} {{", repeat.hints));
    write(page, depth + 1, body);
    // After a jump it is never reached, which the label also tells.
    if !continuing.is_empty() && (repeat.is_continued || body.last().is_some_and(Statement::is_jump)) {
        page.write(depth, None, "continuing:");
    }
    write(page, depth + 1, continuing);
    match exit_test {
        Some((condition, test)) => page.write(depth, test.origin, &format!("}} while ({condition});")),
        None => page.write(depth, None, "}"),
    }
}
