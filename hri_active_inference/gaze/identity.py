"""Whose beliefs apply to the face that sits in the partner's place."""

_MOST_ALIASES = 10_000


class PartnerIdentity:
    """Decides when to switch partners. An empty id is a stranger.

    A new face after an absence is a stranger, unless the user has named the partner meanwhile. A
    person whom a recogniser names is that partner, or the one that the user had named for them.
    """

    def __init__(self, absence_ns: int) -> None:
        self.wanted: str | None = None  # the partner to switch to, until `switched`
        self._absence_ns = absence_ns
        self._partner_id: str | None = None
        self._asked: str | None = None
        self._face, self._person, self._seen_ns = "", "", 0
        self._is_expected = False  # the user has named someone since a face was last seen
        self._name_to_give = ""  # the user's name for the next person who is recognised
        self._aliases: dict[str, str] = {}

    def told(self, partner_id: str) -> None:
        """The inference node says whose beliefs it has."""
        if partner_id not in (self._partner_id, self._asked):
            self._is_expected, self._name_to_give = True, partner_id
            if self._partner_id is not None:
                self.wanted = self._asked = None
            if partner_id:
                self._person = ""
        self._partner_id = partner_id

    def is_away(self, now_ns: int) -> bool:
        return abs(now_ns - self._seen_ns) > self._absence_ns

    def see(self, stamp_ns: int, face: str, person: str = "") -> None:
        """The partner's face is in view. `person` is who that is, if they are recognised."""
        is_new = self._face not in ("", face) and self.is_away(stamp_ns)
        is_known = bool(person) and person == self._person
        if is_new and not (self._is_expected or is_known):
            self._person = self._name_to_give = ""
            self._want("")
        self._face, self._seen_ns, self._is_expected = face, stamp_ns, False
        if person and person != self._person and self._partner_id is not None:
            if self._name_to_give and len(self._aliases) < _MOST_ALIASES:
                self._aliases[person] = self._name_to_give
            self._person, self._name_to_give = person, ""
            partner_id = self._aliases.get(person, person)
            if partner_id != self._partner_id or self.wanted is not None:
                self._want(partner_id)

    def switched(self, partner_id: str, *, succeeded: bool) -> None:
        """The answer to a request. If it is refused, another's beliefs must still be put away."""
        if self.wanted == partner_id and succeeded:
            self.wanted = None
        elif self.wanted == partner_id:
            self._want("")

    def _want(self, partner_id: str) -> None:
        self.wanted = self._asked = partner_id
