//! A program's text, with enough structure to make it smaller.

#[derive(Clone)]
pub enum Part {
    Text(String),
    Node(Node),
}

#[derive(Clone)]
pub struct Node {
    pub id: usize,
    /// An expression's type, and a constant to put in its place. A statement has neither.
    pub value: Option<(String, String)>,
    pub parts: Vec<Part>,
}

/// A change to the node with this id.
#[derive(Clone, Copy, PartialEq)]
pub enum Edit {
    /// Removes a statement, or makes an expression a constant.
    Clear(usize),
    /// Puts the statements within it in its place.
    Unwrap(usize),
    /// Puts the second node, which is within it, in its place.
    Hoist(usize, usize),
}

impl Node {
    pub fn text(&self, depth: usize) -> String {
        let piece = |part: &Part| match part {
            Part::Text(text) => text.clone(),
            Part::Node(node) if node.value.is_some() => node.text(depth),
            Part::Node(node) if node.parts.iter().all(|part| matches!(part, Part::Node(_))) => node.text(depth),
            Part::Node(node) => format!("\n{}{}", "    ".repeat(depth + 1), node.text(depth + 1)),
        };
        self.parts.iter().map(piece).collect()
    }

    fn children(&self) -> impl Iterator<Item = &Node> {
        self.parts.iter().filter_map(|part| if let Part::Node(node) = part { Some(node) } else { None })
    }

    fn descendants(&self) -> Vec<&Node> {
        self.children().flat_map(|child| [child].into_iter().chain(child.descendants())).collect()
    }

    /// The outermost nodes within this that have the type, or that are statements.
    fn nearest(&self, ty: Option<&String>) -> Vec<&Node> {
        self.children().flat_map(|child| if child.ty() == ty { vec![child] } else { child.nearest(ty) }).collect()
    }

    fn ty(&self) -> Option<&String> {
        self.value.as_ref().map(|value| &value.0)
    }

    pub fn edits(&self) -> Vec<Edit> {
        let mut edits = Vec::new();
        for node in self.descendants() {
            edits.push(Edit::Clear(node.id));
            match node.ty() {
                None => edits.push(Edit::Unwrap(node.id)),
                ty => edits.extend(node.nearest(ty).iter().map(|inner| Edit::Hoist(node.id, inner.id))),
            }
        }
        edits
    }

    pub fn edited(&self, edit: Edit) -> Node {
        let parts = match edit {
            Edit::Clear(id) if id == self.id => self.value.iter().map(|value| Part::Text(value.1.clone())).collect(),
            Edit::Unwrap(id) if id == self.id => self.nearest(None).into_iter().cloned().map(Part::Node).collect(),
            Edit::Hoist(id, inner) if id == self.id => {
                self.descendants().into_iter().find(|node| node.id == inner).unwrap_or(self).parts.clone()
            }
            _ => {
                let edit = |part: &Part| match part {
                    Part::Node(node) => Part::Node(node.edited(edit)),
                    Part::Text(_) => part.clone(),
                };
                self.parts.iter().map(edit).collect()
            }
        };
        Node { id: self.id, value: self.value.clone(), parts }
    }
}
