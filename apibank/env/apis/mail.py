"""Email. Nothing leaves the sandbox: a sent message is a row in the outbox."""

from typing import Annotated

from apibank.env.apis.toolkits import Success, everyday, planning
from apibank.env.kinds import Email, FreeText, NameOrBlank, Timestamp
from apibank.env.sandbox import Sandbox
from apibank.env.tables import Row

Recipient = Annotated[Email, "The recipient's email address."]
Body = Annotated[FreeText, "The text of the message."]


class SentEmail(Row, table="sent_emails"):
    receiver: str
    subject: str
    content: str


class SentReminder(Row, table="sent_reminders"):
    recipient: str
    content: str
    time: str
    location: str


@everyday.api
def send_email(
    box: Sandbox, receiver: Recipient, subject: Annotated[FreeText, "The subject line."], content: Body
) -> Success:
    """Send an email with a subject and a message."""
    box[SentEmail].add(SentEmail(receiver=receiver, subject=subject, content=content))
    return "success"


@planning.api
def email_reminder(
    box: Sandbox,
    content: Body,
    time: Annotated[Timestamp, "When the meeting starts."],
    location: Annotated[NameOrBlank, "Where the meeting takes place."],
    recipient: Recipient,
) -> Success:
    """Email someone a reminder of a meeting, with its time and place."""
    box[SentReminder].add(SentReminder(recipient=recipient, content=content, time=time, location=location))
    return "success"
