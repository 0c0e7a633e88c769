"""Real choice surveys, read from the folder of outside data."""

from marketlit import conjoint


def _read(folder, name, respondent, task, choice, attributes, **options):
    return conjoint.read(
        folder / "conjoint" / name,
        respondent=respondent,
        task=task,
        choice=choice,
        attributes=attributes.split(),
        **options,
    )


def camera(folder):
    columns = "canon sony nikon panasonic pixels zoom video swivel wifi price"
    return _read(folder, "camera.csv", "respondent", "task", "chosen", columns)


def cars(folder):
    columns = (
        "hev phev10 phev20 phev40 bev75 bev100 bev150 phevFastcharge bevFastcharge "
        "price opCost accelTime american japanese chinese skorean"
    )
    return _read(folder, "cars_us.csv", "id", "obsnum", "choice", columns)


def sportscar(folder):
    roles = "resp_id", "ques", "choice", "seat trans convert price"
    return _read(folder, "sportscar.csv", *roles, categorical=["seat"])


def immigration(folder):
    columns = (
        "Education Gender CountryOfOrigin ReasonForApplication Job JobExperience "
        "JobPlans PriorEntry LanguageSkills"
    )
    roles = "CaseID", "contest_no", "ChosenImmigrant", columns
    return _read(folder, "immigration.csv", *roles)
