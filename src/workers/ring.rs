//! The memory that goes round between the reader and the workers.
//!
//! There are four lenders. Each side of the simulation holds one, the third is shown, and the fourth is the spare. While
//! a frame is open, the spare takes the place of the passive side's, and the one that was shown is retired.

use super::drawing::Drawn;
use super::frame::Frame;
use super::loan::{Lender, Loan, PlaneLayout};

pub(crate) struct LoanRing<T> {
    spare: Option<(Loan, PlaneLayout)>,
    pub shown: Option<Box<T>>,
    /// The memory that was shown before. It can become the next spare, once nothing reads it.
    pub retired: Option<Box<T>>,
}

impl<T: Lender> LoanRing<T> {
    pub fn new() -> Self {
        Self { spare: None, shown: None, retired: None }
    }

    pub fn has_spare(&self, layout: PlaneLayout) -> bool {
        self.spare.as_ref().is_some_and(|(_, own)| *own == layout)
    }

    pub fn set_spare(&mut self, lender: Box<T>, layout: PlaneLayout) {
        self.spare = Some((Loan::new(lender, layout.planes), layout));
    }

    /// If the workers have drawn into the passive side's loan, takes the loan to show and returns what it holds.
    /// Otherwise makes sure that the side has a loan that is large enough.
    pub fn exchange(&mut self, frame: &mut Frame<'_>) -> Drawn {
        let lent = frame.lent();
        if lent.drawn == Drawn::OutOfMemory {
            return std::mem::take(&mut lent.drawn);
        }
        let is_drawn = lent.drawn != Drawn::Nothing;
        let loan_fits = |PlaneLayout { planes, words }| lent.loan.as_ref().is_some_and(|loan| loan.fits(planes, words));
        let Some((spare, _)) = self.spare.take_if(|(_, layout)| is_drawn || !loan_fits(*layout)) else {
            return Drawn::Nothing;
        };
        let drawn = std::mem::take(&mut lent.drawn);
        // The side's loan may come from a ring of another type. `Loan::end` then drops it.
        match lent.loan.replace(spare).and_then(Loan::end) {
            Some(taken) if is_drawn => {
                self.retired = self.shown.replace(taken);
                drawn
            }
            _ => Drawn::Nothing,
        }
    }
}
