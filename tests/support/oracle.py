"""A scripted model that knows the gold, and reads from a prompt which case it is being asked."""

from apibank.store.dialogues import iterate_dialogues

from support.model_server import completion


class Oracle:
    def __init__(self, db, dataset="starter"):
        self.dialogues = [stored.dialogue for stored in iterate_dialogues(db, dataset)]

    def place(self, request):
        """The dialogue, and how many of its calls the prompt shows."""
        if "tools" in request.body:
            messages = request.body["messages"]
            opening = next(message["content"] for message in messages if message["role"] == "user")
            calls = sum(message["role"] == "tool" for message in messages)
        else:
            conversation = request.last.rpartition("Conversation:\nUser: ")[2]
            opening, calls = conversation, conversation.count("\nAPI-Request: ")
        fitting = (each for each in self.dialogues if opening.startswith(each.opening))
        return max(fitting, key=lambda each: len(each.opening)), calls

    def __call__(self, request):
        dialogue, made = self.place(request)
        calls = list(dialogue.calls())
        if made == len(calls) or request.last.endswith("Write your next message."):
            return dialogue.turns[calls[made - 1][0] + 1].text
        call = calls[made][1]
        return completion(calls=[(call.name, call.arguments)]) if "tools" in request.body else call.text
