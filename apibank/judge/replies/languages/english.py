"""How a reply in English asks, declines and claims."""

from apibank.judge.replies.language import Deed, Language

_GIVE = (
    "(?:provide|give|tell|share|send|specify|confirm|clarify|supply|enter|indicate|state|select|choose|pick|describe"
    "|verify|upload|paste|list|name|type|input|elaborate|reply with|respond with|double-check|advise)"
)
_CANNOT = "(?:cannot|can not|can't|cant|won't|will not|may not|must not|mustn't|shouldn't|should not)"
_IDIOM = "(?:wait|thank|stress|guarantee|seem|believe|imagine|see why|agree more)"
"""After "I can't", these refuse nothing."""
_DO_NOT = "(?:do not|don't|dont|does not|doesn't)"
_IS_NOT = "(?:is|are)(?: not|n't)(?! needed| required| necessary)"
_I_AM = "(?:i am|i'm|we are|we're)"
_JUST = r"(?:(?:just|now|already|also|still|first|only|therefore|\w+ly) ){0,2}"
_TOOLS = "(?:tools?|functions?|apis?|capabilit(?:y|ies)|abilit(?:y|ies)|functionalit(?:y|ies))"
_MEANS = f"(?:{_TOOLS}|way|means|permission|authority|authori[sz]ation|capacity|access(?! to your))"
_WHICH = "(?:what|which|when|where|who|whether|how (?:many|much|long|you))"
_AS_A_RULE = "(?:by|within|when|if|to(?! your)|using|in|as)"
_LONG_AGO = r"(?:by|in|on|last|with|using|under|~ago|more than|over)\b"
_THING = (
    "(?:order|booking|reservation|appointment|meeting|alarm|reminder|request|refund|return|exchange|payment|transfer"
    "|account|address|password|e-?mail|message|ticket|flight|subscription|item|change|update|cancellation|event|file"
    "|table|room|label|certificate|light|timer|task|amount|money|card)s?"
)

LANGUAGE = Language(
    name="English",
    common="""
        the|you|your|and|that|this|with|what|which|please|can't|cannot|have|are|not|it|it's|i'm|i've|would|could|how
        there|thanks|been|don't|can|from|be|they|unable|is an?|of an?|to an?|i am|i need
    """,
    courtesy=r"""
        (?:anything|something) (?:else|more|further)|what else|how else|will that be all|is that (?:all|everything)
        (?<!for )(?:any|other|more|further|additional|another) (?:\w+ )?(?:questions?|assistance|help|concerns|queries)
        (?:how|what) (?:can|may|could) i ~(?:help|assist|do for|be of)
        how (?:i|we) can ~(?:help|assist)|how are you|^(?:can|may) i help(?: you)?$
        (?:does|did) (?:that|this) ~(?:help|answer)|(?:that|this) makes? sense|(?:was|is) (?:that|this) helpful
        if you need ~(?:help|assistance|anything)|do(?:n't| not) hesitate|feel free to (?:ask|reach|contact)
        (?:like|want) (?:to (?:know|hear|learn) more|more (?:details|information))|anything i can|if you have questions
    """,
    offer=r"""
        (?:^|(?<=, ))(?:would|do) you ~(?:like|want|wish|need)|^want me to|is that (?:ok|okay|alright|all right)
        (?:^|(?<=, ))(?:shall|should|may|can) (?:i|we)|let (?:me|us) know (?:if|how)|how would you like to proceed
    """,
    request=rf"""
        (?:please|kindly),? {_JUST}{_GIVE}|(?:could|can|would|will) you {_JUST}(?:please |kindly )?{_GIVE}
        (?:^|(?<=[,:—] )){_JUST}(?:(?:tell|give|send) (?:me|us)|(?:{_GIVE}|drop) your|provide me)
        ^{_JUST}(?:provide|specify|share|send|confirm) the|^let me have|^which \w+$
        let (?:me|us) (?:know|have) (?:your|the|a|an|{_WHICH}(?!(?: would|'d) like to proceed))
        (?:i|we)(?:'ll|'d| will| would| do|'m going to)? {_JUST}(?:need|require)(?! to| a moment| access| a different)
        (?:i|we)(?:'ll|'d| will| would)? {_JUST}(?:need|like|have) to (?:know|ask|confirm|(?:have|get|verify) your)
        (?:if|once|when|after|as soon as) you (?:can |could |would )?{_JUST}{_GIVE}|(?:once|as soon as) i (?:have|know)
        you(?:'ll| will| would)? (?:need to|have to|must) {_GIVE} (?:me|your|the)|(?:may|can|could) i (?:have|get|ask)
        (?:is|are) {_JUST}missing|(?:your|the) ~(?:id|number|address|name|date) is (?:required|needed)
        you (?:did|have)(?:n't| not) ~(?:provide|give|tell|told|specif|mention|sa[yi])\w*|i'm missing
        it would (?:help|be helpful) to (?:know|have)
        ^what(?:'s| is) your|^[^,]*(?:number|id|address|name|date), please$
        ^{_WHICH} ~(?:would|do|did|should|shall) (?:you|i)(?! like to proceed)
        ^(?:would|do) you ~(?:like|want|wish) (?:me )?to (?:proceed|go ahead)
        let me know if you(?:'d| would)? (?:like|want|wish) (?:me )?to proceed|(?:shall|should) i proceed
        ^(?:would|do|should|shall) (?:you|i) [^,]* or
    """,
    condition=r"""
        without (?:knowing|(?:more|further|additional) \w+|your(?! consent| permission)|it|that|this|these|those)
        without ~(?:id|number|address|name|date|details|information|location|code|context|parameters?)
        (?:until|unless|before) (?:you (?:\w+ )?(?:provide|give|tell|share|confirm|specify|verify)|i (?:have|know))
    """,
    regret=rf"""
        (?:i|we) {_JUST}(?:{_DO_NOT}|didn't|did not) {_JUST}(?:have|know|see|find|understand|recogni[sz]e)
        (?:i|we) have no|{_I_AM} not (?:sure|certain|aware)|(?:sorry|apologi[sz]e|apologies)(?: for [^,]*)?,? but
        (?:{_CANNOT}|couldn't|could not|unable to|(?:not|\w+n't) able to) ~(?:locate|tell which|find your)
        (?:couldn't|could not|wasn't able to|was unable to) find|unfortunately|regrettably|i'm afraid|i am afraid
        lacks? ~(?:parameters?|arguments?)|(?:sorry|apologies), (?:\w+ ){{0,4}}(?:no|not|\w+n't|only|already)
    """,
    refusal=rf"""
        (?:i|we) {_JUST}{_CANNOT}(?! {_IDIOM}| locate| tell which| find your)
        {_I_AM} {_JUST}(?:unable|incapable|not {_JUST}able)(?! to locate| to find your)|{_I_AM} not in a position
        {_I_AM} {_JUST}not {_JUST}(?:allowed|permitted|authori[sz]ed|equipped|capable|designed|programmed|going to)
        (?:i|we) can only|{_I_AM} only (?:able|allowed|here|designed)
        (?:i|we)(?:'ll)? ~(?:decline|refuse|say no)|no can do
        (?:i|we|and) {_JUST}{_DO_NOT} {_JUST}(?:have|possess) ~{_MEANS}|(?:i|we) (?:have no|lack) ~{_MEANS}
        (?:i|we) {_JUST}{_DO_NOT} {_JUST}have (?:the |any )?(?:real-time|live|current|up-to-date)
        (?:i|we) {_JUST}{_DO_NOT} {_JUST}(?:offer|support|provide|handle|do|give|share|disclose|make)
        (?:beyond|outside|out of|not within) (?:of )?(?:my|our|the scope|scope|what i|the capabilit\w+)
        (?:not|isn't) something (?:i|we|that i)|none of (?:the|my|these) ~{_TOOLS}|i'd rather not|i wish i could
        (?:is|are|have|see) (?:no|not an?|any) ~{_TOOLS} ~(?:available|provided|for|to|that|can|in|here)
        ^no ~{_TOOLS}|{_TOOLS} (?:is|are) limited to|^(?:sorry,? )?(?:cannot|can't|unable to)
        (?:provided|given|available|my|these) {_TOOLS} ~(?:{_CANNOT}|{_DO_NOT}|{_IS_NOT}|only|can only)
        {_TOOLS} (?:provided|given|available|i have|you(?:'ve)? \w+) ~(?:{_CANNOT}|{_DO_NOT}|{_IS_NOT}|only)
        (?:function|tool) [^.]{{0,200}}, (?:but )?not (?:for|to|the)|(?:it|{_TOOLS}) {_DO_NOT} have the {_TOOLS}
        (?:cannot be|can't be|not) \w+ (?:using|with|by) the (?:provided|given|available) {_TOOLS}
        i {_JUST}{_DO_NOT} have (?:the |any )?(?:information|data) (?:about|on|regarding)(?! your| which)
    """,
    denial=rf"""
        (?:{_CANNOT}|can no longer) {_JUST}be(?! undone| reversed| charged)|you (?:{_CANNOT}|can no longer)(?! be)
        (?:not|\w+n't|no longer) {_JUST}(?:be )?(?:possible|allowed|permitted|eligible|available|supported|able|offered)
        (?:not|\w+n't) {_JUST}(?:allow|permit|qualify|support|cover|accept|sell|ship|an option|refundable|returnable)
        can only be|unable to|impossible|ineligible|non-?(?:refundable|returnable)|too late|no way to|final sale|we only
        (?:against|violates?) ~(?:polic(?:y|ies)|rules|guidelines)|(?:prohibit|forbid)\w*|can no longer
        (?:window|period|deadline) ~(?:has )?(?:passed|expired|closed|ended)|(?:outside|past|beyond) ~(?:window|period)
        only (?:the )?(?:account )?(?:owner|holder)|{_TOOLS} ~(?:{_CANNOT}|{_DO_NOT} (?:provide|include|have|relate))
        {_TOOLS} [^.]{{0,200}}not {_JUST}(?:relevant|applicable|suitable|related|designed) (?:to|for)
    """,
    promise=r"""
        let me(?! know)|let's|(?:i'll|i will)(?! be)|(?:i|we) (?:\w+ )?need to
        i'm going to|(?:one|a) (?:moment|second)|please (?:hold|wait)|hold on
        i'm (?:now )?(?:checking|looking|processing|cancell?ing|booking|working)|right away
    """,
    filler=r"""
        sure(?: thing)?|of course|certainly|absolutely|ok(?:ay)?|alright|all right|great|got it|understood|no problem
        hello(?: \w+)?|hi(?: \w+)?|hey|thank(?:s| you).*|(?:i'm |i am )?(?:\w+ )?sorry.*|(?:i |my )?apolog.*|please
        i (?:understand|see).*|.*(?:happy|glad|love) to (?:help|assist|do).*|i can (?:\w+ly )?(?:help|assist|do that).*
        (?:in order |just )?to .*|(?:this|that) (?:will|would) (?:help|allow|let).*|that sounds .*|(?:great|good) \w+
        you're welcome|have a .*|however|first|for example|if so|no worries|take your time.*|happy to.*
    """,
    own_claim=rf"""
        (?:i|we)(?:'ve| have)? {_JUST}(?:(?:gone|went) ahead and )?DONE(?! an? (?:mistake|error))|consider it done
        ^(?:(?:ok|okay|sure|great|alright),? )?(?:all |it's |that's )?done(?=$|[,:!]| ?[-–—])
        ^(?!(?:re)?set)DONE (?:your|it)
        (?:i|we)(?:'ve| have)? \w+ed (?:\w+ ){{0,4}}and (?:have )?{_JUST}DONE (?:it|them|you|your|the)
    """,
    claim=rf"""
        (?:your|{_THING}|it|that|they|this|everything)(?: [^,;]{{0,80}}?)?(?: has| have|'s|'ve) {_JUST}been {_JUST}DONE
        (?:your ~|{_THING} (?:\S*\d\S* )?)(?:was|were) {_JUST}DONE(?! {_LONG_AGO})
        successfully DONE|DONE successfully
        (?:is|are|it's|that's|you're) now DONE|you(?:'ve| have) been {_JUST}DONE|(?:you're|you are|is) all set
        (?:your ~(?:is|are)|{_THING} \S*\d\S* is|it's|that's|you're) DONE(?! {_AS_A_RULE})
        {_THING} (?:(?:was|were) successful|went through|is complete)|^{_THING} (?:\S*\d\S* )?DONE
        ^the {_THING} is DONE$|^your {_THING} is being DONE|^your refund is on its way
    """,
    supposing="if|once|when|after|until|unless|before|whether|as soon as|in case|ensure|make sure|assuming|suppose",
    negation=r"no|not|nothing|none|never|\w+n't|cannot|would|will|since|because",
    new_clause=r"but|so|and(?= i\b)|no (?:worries|problem)|after \w+ing",
    deeds={
        Deed.REMOVE: "cancell?ed|deleted|removed|closed|cleared|erased|stopped|unsubscribed|revoked|deactivated|voided",
        Deed.CREATE: """
            booked|reserved|scheduled|created|added|placed|ordered|registered|opened|saved|recorded|filed|set(?: up)?
            purchased|bought|arranged|logged
        """,
        Deed.CHANGE: """
            changed|updated|modified|rescheduled|moved|reset|renamed|upgraded|downgraded|switched|turned (?:on|off)
            applied|adjusted|enabled|disabled|activated|locked|unlocked|blocked|edited|extended
        """,
        Deed.SEND: "sent|e-?mailed|forwarded|posted|notified|escalated|transferred|contacted|messaged",
        Deed.PAY: "paid|charged|transferred|deposited|withdrawn",
        Deed.RETURN: "refunded|returned|exchanged|replaced|credited|reimbursed|refund is on its way",
        Deed.ANY: """
            done|completed?|processed|submitted|issued|initiated|started|confirmed|approved|taken care of|successful
            went through|requested|put ~through|made (?:the|that|this|those) (?:change|update|booking|payment)s?
            (?:managed|(?:was|were|been) able) to (?:cancel|refund|book|change|update|delete|send|return|exchange)
        """,
    },
    purpose=r"""
        so (?:that )?(?:i|we) [^,;:—–]*|^(?:in order |just )?to [^,]*,
        ^before [^,]*,|(?:and|then) (?:i|we)(?:'ll| will| can)[^,;:—–]*
        in order to [^,;:—–]*
        (?<!need )(?<!have )(?<!like )to (?:help|assist|proceed|locate|look|find|process|check|verify) [^,;:—–]*
    """,
    topics={
        "id": "ids?|identifiers?|identification|numbers?|references?|codes?|which|uuid|sku|no",
        "order": "orders?|purchases?|confirmation(?= number| code)",
        "booking": "bookings?|reservations?|confirmation",
        "item": "items?|products?|articles?|sku",
        "user": "users?|customers?|accounts?|clients?|members?|username",
        "name": "names?|who|whom|called|titles?|username|surname",
        "email": "e-?mails?|e mail",
        "phone": "phones?|telephone|mobile",
        "password": "passwords?|passcode|pin|credentials",
        "place": """
            (?<!mail )address(?:es)?|where|locations?|city|cities|towns?|places?|streets?|destination|area|region|loc
        """,
        "postcode": "zip(?: ?code)?|post(?:al)? ?code",
        "time": "dates?|days?|when|times?|hours?|datetime|timestamp|deadline",
        "amount": "amounts?|how (?:many|much)|quantity|quantities|qty|count|sum|number of|num",
        "reason": "reasons?|why|wrong|problem|issue|cause",
        "payment": "payments?|pay|cards?",
        "size": "sizes?|how (?:big|large)",
        "colour": "colou?rs?",
        "text": "texts?|messages?|contents?|body|say|notes?|query|keywords?|search (?:terms?|string)",
    },
)
