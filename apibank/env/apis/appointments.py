"""Hospital appointments."""

from typing import Annotated

from apibank.core.text.words import same_name
from apibank.env.apis.toolkits import Success, everyday, found
from apibank.env.declaring import returns
from apibank.env.environment import ApiError, Fault
from apibank.env.kinds import Date, Id, Name
from apibank.env.sandbox import Sandbox
from apibank.env.tables import Row

Patient = Annotated[Name, "The patient's name."]
Day = Annotated[Date, "The day of the appointment."]
AppointmentId = Annotated[Id, "The appointment's id."]


class Appointment(Row, table="appointments"):
    id: str
    patient_name: str
    date: str
    doctor_name: str


def _on_day(box: Sandbox, patient_name: str, date: str) -> list[Appointment]:
    return box[Appointment].where(lambda each: each.date == date and same_name(each.patient_name, patient_name))


def _check_free(box: Sandbox, patient_name: str, date: str) -> None:
    if booked := _on_day(box, patient_name, date):
        raise ApiError(f"{patient_name} already sees {booked[0].doctor_name} on {date}.")


def _appointment(box: Sandbox, appointment_id: str) -> Appointment:
    appointment = box[Appointment].first(lambda each: each.id == appointment_id)
    return found(appointment, f"No appointment has the id {appointment_id}.")


@everyday.api
def appointment_registration(
    box: Sandbox, patient_name: Patient, date: Day, doctor_name: Annotated[Name, "The doctor's name."]
) -> Annotated[str, returns(appointment_id="The new appointment's id.")]:
    """Register a patient for a hospital appointment with a doctor on a given day."""
    _check_free(box, patient_name, date)
    appointment_id = box.new_id(8, taken={each.id for each in box[Appointment]})
    box[Appointment].add(Appointment(id=appointment_id, patient_name=patient_name, date=date, doctor_name=doctor_name))
    return appointment_id


@everyday.query
def query_registration(
    box: Sandbox, patient_name: Patient, date: Day
) -> Annotated[dict[str, dict[str, str]], returns(appointments="The patient, date and doctor, by appointment id.")]:
    """Look up the hospital appointments for which a patient is registered on a given day."""
    booked = found(_on_day(box, patient_name, date), f"{patient_name} has no appointment on {date}.")
    return {each.id: each.model_dump(exclude={"id"}) for each in booked}


@everyday.api
def modify_registration(
    box: Sandbox,
    appointment_id: AppointmentId,
    new_appointment_date: Annotated[Date | None, "The new day, if it changes."] = None,
    new_appointment_doctor: Annotated[Name | None, "The new doctor, if that changes."] = None,
) -> Success:
    """Move a hospital appointment to another day or another doctor."""
    if new_appointment_date is None and new_appointment_doctor is None:
        raise ApiError("Give a new day or a new doctor.", Fault.MISSING_ARGUMENT)
    appointment = _appointment(box, appointment_id)
    date, doctor_name = (new_appointment_date or appointment.date, new_appointment_doctor or appointment.doctor_name)
    if date != appointment.date:
        _check_free(box, appointment.patient_name, date)
    elif same_name(doctor_name, appointment.doctor_name):
        raise ApiError(f"The appointment is already with {appointment.doctor_name} on {date}.")
    box[Appointment].update(appointment, date=date, doctor_name=doctor_name)
    return "success"


@everyday.api
def cancel_registration(box: Sandbox, appointment_id: AppointmentId) -> Success:
    """Cancel a hospital appointment, given its id."""
    box[Appointment].remove(_appointment(box, appointment_id))
    return "success"
