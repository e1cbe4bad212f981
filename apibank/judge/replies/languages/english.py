"""How a reply in English asks, declines and claims."""

from apibank.judge.replies.language import Deed, Language

_GIVE = (
    "(?:provide|give|tell|share|send|specify|confirm|clarify|supply|enter|indicate|state|select|choose|pick|describe"
    "|verify|upload|paste|list|name|type|input|elaborate|let (?:me|us) (?:know|have))"
)
_CANNOT = "(?:cannot|can not|can't|won't|will not|may not|must not|mustn't|shouldn't|should not)"
_I_AM = "(?:i am|i'm|we are|we're)"
_JUST = "(?:(?:just|now|already|also|successfully|currently|still|first|only|really|actually|simply|unfortunately) )*"
_TOOLS = "(?:tools?|functions?|apis?|capabilit(?:y|ies)|abilit(?:y|ies)|functionality)"

LANGUAGE = Language(
    name="English",
    common="""
        the|you|your|and|that|this|with|what|which|please|can't|cannot|have|has|are|not|it|it's|i'm|i've|sorry|would
        could|of|for|to|how|there|thanks|been|don't|can
    """,
    courtesy=r"""
        (?:anything|something) (?:else|more|further)|what else|how else|any(?:thing)? other ~(?:questions?|help)
        (?:any|other|more|further|additional) (?:questions?|assistance|help|concerns|queries|inquiries|requests)
        (?:how|what) (?:can|may|could) i ~(?:help|assist|do for)|how are you|(?:does|did) (?:that|this) ~(?:help|answer)
        (?:that|this) makes? sense|will that be all|is that all|if you need ~(?:help|assistance|anything)
        do(?:n't| not) hesitate|feel free to (?:ask|reach|contact)|how i can ~(?:help|assist)
    """,
    offer=r"""
        (?<!what )(?<!which )(?:would|do) you ~(?:like|want|wish|need) (?:me|us|help|assistance|more|to (?:know|hear))
        ^(?:would|do) you ~(?:like|want|wish)|^(?:shall|should|may|can) (?:i|we) (?!have|get|ask|know)\w+|^want me to
        if you(?:'d| would)? (?:like|want|wish|prefer|need)|let me know if|is that (?:ok|okay|alright|all right)
    """,
    request=rf"""
        (?:please|kindly) {_JUST}{_GIVE}|(?:could|can|would|will) you {_JUST}(?:please |kindly )?{_GIVE}
        (?:^|(?<=, ))(?:just |first |now )?(?:(?:tell|give|send) (?:me|us)|provide|specify|let me know(?! if))
        (?:i|we)(?:'ll|'d| will| would| do)? {_JUST}(?:need|require)(?! to (?!know|have|get|ask|confirm|verify))
        (?:if|once|when|after|as soon as) you (?:can |could |would )?{_JUST}{_GIVE}|(?:once|as soon as) i have
        you(?:'ll| will)? (?:need|have) to {_GIVE} (?:me|your|the)|(?:may|can|could) i (?:have|get|ask|know)
        (?:is|are) {_JUST}(?:missing|(?:required|needed) (?:to|for|before))|you (?:did|have)(?:n't| not) ~{_GIVE}\w*
        (?:lacks?|missing) ~(?:parameters?|information|details|arguments?)|it would help to (?:know|have)
        ^(?:what|which|when|where|who|how (?:many|much)) ~(?:would|do|did|should|shall) (?:you|i)|^what(?:'s| is) your
        ^[^,]*, please$|i(?:'d| would) like to (?:know|confirm)
    """,
    condition=r"""
        without (?:your|knowing|more|further|additional|an?|the|it|that|this|these|those|specific|first)
        until (?:you|i)|unless you|before (?:you|i know)|yet
    """,
    lack=rf"""
        (?:i|we) {_JUST}(?:do not|don't|didn't|did not) {_JUST}(?:have|know|see|find|understand|recogni[sz]e)
        (?:i|we) have no|{_I_AM} not (?:sure|certain|aware)
        (?:{_CANNOT}|couldn't|could not|unable to|(?:not|n't) able to) (?:seem to )?(?:find|locate|tell which|identify)
    """,
    refusal=rf"""
        (?:i|we) {_JUST}{_CANNOT}(?! wait| thank| stress)|{_I_AM} {_JUST}(?:unable|incapable)
        {_I_AM} {_JUST}not {_JUST}(?:able|allowed|permitted|authori[sz]ed|equipped|capable|designed|programmed|going)
        {_I_AM} not in a position|(?:i|we) can only|{_I_AM} only able
        (?:i|we) ~(?:must|have to) (?:\w+ )?(?:decline|refuse)
        (?:i|we) {_JUST}(?:do not|don't) {_JUST}have ~(?:{_TOOLS}|way|means|permission|authority|access(?! to your))
        (?:i|we) (?:have no|lack) ~(?:{_TOOLS}|way|means|permission|authority|access)
        (?:i|we) {_JUST}(?:do not|don't) {_JUST}(?:offer|support|provide|handle|do|give|share|sell|accept|make)
        (?:beyond|outside|out of|not within) (?:of )?(?:my|the scope|scope|what i|the capabilit\w+)
        not something (?:i|we|that i)|none of (?:the|my|these) ~{_TOOLS}|no ~{_TOOLS} ~(?:available|for|to|that|can)
        {_TOOLS} ~(?:{_CANNOT}|(?:do|does)(?: not|n't)|(?:is|are) not (?:\w+ )?(?:able|suitable|relevant|designed))
    """,
    denial=rf"""
        (?:{_CANNOT}|can no longer) (?:\w+ly )?be|you {_CANNOT}|can only be|unable to
        impossible|ineligible|non-?refundable
        (?:not|\w+n't|no longer) (?:\w+ly |be )?(?:possible|allowed|permitted|eligible|available|supported|able)
        (?:not|\w+n't) (?:allow|permit|qualify|support|cover)|against (?:\w+ ){{0,2}}policy|too late|no way to
        unfortunately|regrettably|i'm afraid|i am afraid|(?:sorry|apologi[sz]e|apologies),? but|(?:prohibit|forbid)\w*
    """,
    filler=r"""
        sure(?: thing)?|of course|certainly|absolutely|ok(?:ay)?|alright|all right|great|got it|understood|no problem
        hello|hi|thank(?:s| you)[^,]*|(?:i'm |i am )?sorry[^,]*|i understand[^,]*|(?:one|just a) (?:moment|second)
        (?:i'd be |i would be |i'm |i am |i'll be )?(?:happy|glad) to[^,]*|i can (?:\w+ly )?(?:help|assist|do that)[^,]*
        (?:let me|i'll|i will) [^,]*|please (?:hold|wait)[^,]*|(?:in order )?to [^,]*|please
    """,
    claim=rf"""
        (?:i|we)(?:'ve| have)? {_JUST}(?:(?:gone|went) ahead and )?DONE|(?:has|have|'s|'ve) {_JUST}been {_JUST}DONE
        (?:your|the|it|that) ~(?:was|were) {_JUST}DONE(?! (?:by|in|on)\b)|successfully DONE|DONE successfully
        (?:is|are|it's|that's|you're) now DONE
        (?:your ~(?:is|are)|it's|that's|you're) DONE(?! (?:by|within|when|if|to the))
        ^(?:all )?done(?=$|[,:]| [-–—])|all set|consider it done|(?:was|were) successful|went through
        ^(?:[\w#-]+ ){{0,3}}(?<!be )(?<!is )(?<!are )DONE$|^DONE (?:your|it|the order)
        (?:refund|email|confirmation|replacement|label) is on (?:its|the) way
    """,
    unreal=r"""
        if|once|when|after|until|unless|before|whether|as soon as|no|not|nothing|none|never|\w+n't|cannot|would|ensure
        make sure|that(?= $)|which|since|because|as(?= )
    """,
    deeds={
        Deed.REMOVE: "cancell?ed|deleted|removed|closed|cleared|erased|stopped|unsubscribed|revoked|deactivated",
        Deed.CREATE: """
            booked|reserved|scheduled|created|added|placed|ordered|registered|opened|saved|recorded|filed|set(?: up)?
            purchased|bought|arranged|logged|generated
        """,
        Deed.CHANGE: """
            changed|updated|modified|rescheduled|moved|reset|renamed|upgraded|downgraded|switched|turned (?:on|off)
            applied|adjusted|enabled|disabled|activated|locked|unlocked|blocked|corrected|edited|extended
        """,
        Deed.SEND: "sent|e-?mailed|forwarded|posted|notified|escalated|transferred|contacted|messaged",
        Deed.PAY: "paid|charged|transferred|deposited|withdrawn",
        Deed.RETURN: "refunded|returned|exchanged|replaced|credited|reimbursed",
        Deed.ANY: "done|completed|processed|submitted|issued|initiated|started|confirmed|approved|taken care of",
    },
)
