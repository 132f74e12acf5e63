"""A study's design: its objects, conditions, orders, timing, texts and questions."""

from .parts import Condition, Design, Question, StudyObject
from .reading import load_design

__all__ = ["Condition", "Design", "Question", "StudyObject", "load_design"]
